package io.github.batonlock;

import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static io.github.batonlock.sim.Request.Kind.RELEASE;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.internal.ReleaseFeed;
import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.Request;
import io.github.batonlock.sim.Task;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiting on a store that has no queue. */
class WaitingTest extends SimulatedTest {
  @Test
  void aWaitEndsOnTimeAndNamesTheLock() throws Exception {
    take(rival);
    Duration start = now();

    assertThat(lock.tryAcquire(ofSeconds(3))).isEmpty();
    assertThat(now().minus(start)).isBetween(ofMillis(3000), ofMillis(3002));
    assertThatThrownBy(() -> lock.acquire(ofMillis(1500)))
        .isInstanceOf(LockTimeoutException.class)
        .hasMessage("Lock 'job' was still busy after 1500 ms.");
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1, Long.MIN_VALUE})
  void aWaitOfZeroOrLessIsOneTry(long seconds) throws Exception {
    take(rival);

    assertThat(lock.tryAcquire(ofSeconds(seconds))).isEmpty();
    assertThat(client.requests).hasSize(1);
  }

  @Test
  void aHugeWaitDoesNotOverflow() throws Exception {
    holdFor(ofMinutes(1));
    assertThat(lock.tryAcquire(ChronoUnit.FOREVER.getDuration())).isPresent();
  }

  @Test
  void pollingBacksOffWithJitterUpToAQuarterSecond() throws Exception {
    holdFor(ofSeconds(10));
    lock.acquire();

    List<Request> asks = client.requests(ACQUIRE);
    List<Long> pauses =
        IntStream.range(1, asks.size())
            .mapToObj(i -> (asks.get(i).sentAt - asks.get(i - 1).sentAt) / 1_000_000)
            .toList();
    assertThat(pauses.get(0)).isBetween(5L, 11L);
    List<Long> settled = pauses.subList(6, pauses.size());
    assertThat(settled).allSatisfy(pause -> assertThat(pause).isBetween(125L, 251L));
    assertThat(Set.copyOf(settled)).hasSizeGreaterThan(10);
  }

  @Test
  void aWaiterAsksAtOnceWhenTheStoreAnnouncesARelease() throws Exception {
    Map<String, Runnable> watched = new HashMap<>();
    TrivialStore announcing =
        new TrivialStore() {
          @Override
          public <T> Optional<T> ability(Class<T> type) {
            ReleaseFeed feed = watched::put;
            return type.isInstance(feed) ? Optional.of(type.cast(feed)) : client.ability(type);
          }
        };
    announcing.tryAcquire("job", "someone", ofMinutes(1));
    DistributedLock job = Locks.builder().store(announcing).build().lock("job");
    assertThat(job.tryAcquire()).isEmpty();
    assertThat(watched).as("after a single try").isEmpty();

    world.after(
        ofSeconds(7),
        () -> {
          announcing.release("job", "someone");
          watched.get("job").run();
        });
    job.acquire();

    assertTimeIs(ofSeconds(7));
  }

  @Test
  void aWaiterIsInAsSoonAsADeadHoldersLeaseEnds() throws Exception {
    client("dead").tryAcquire("job", "someone", ofSeconds(7));

    lock.acquire();
    assertThat(now()).isBetween(ofMillis(7000), ofMillis(7006));
  }

  @Test
  void aWaitRidesOutAnOutageAndItsFailedRequestsFreeNothing() throws Exception {
    client.network = Network.NO_REPLIES;
    world.after(ofSeconds(5), () -> client.network = Network.HEALTHY);

    Lease lease = lock.acquire(ofSeconds(10));
    world.sleep(ofMinutes(1));
    assertThat(lease.isValid()).isTrue();
    assertThat(client.requests(RELEASE)).isEmpty();
  }

  @Test
  void aStoreStillFailingAtTheEndThrowsWithinTheWaitPlusOneTimeout() {
    client.network = Network.SILENT;

    assertThatThrownBy(() -> lock.tryAcquire(ofMillis(2100)))
        .isInstanceOf(StoreUnavailableException.class);
    assertThat(now()).isBetween(ofMillis(2100), ofMillis(4100));
  }

  @Test
  void aStoreThatRecoveredBeforeTheEndAnswersBusy() throws Exception {
    take(rival);
    client.network = Network.DOWN;
    world.after(ofSeconds(1), () -> client.network = Network.HEALTHY);

    assertThat(lock.tryAcquire(ofSeconds(2))).isEmpty();
  }

  @Test
  void aWrongPasswordEndsAWaitAtOnce() {
    LockStoreException refusal = new LockStoreException("Wrong password", null);
    client.network = Network.failing(refusal);

    assertThatThrownBy(lock::acquire).isSameAs(refusal);
    assertThat(now()).isZero();
  }

  @Test
  void anInterruptedThreadDoesNotStartAWait() {
    Thread.currentThread().interrupt();

    assertThatThrownBy(lock::acquire).isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
    assertThat(client.requests).isEmpty();
  }

  @Test
  void anInterruptEndsAWaitAtOnce() {
    take(rival);
    Task<Lease> waiter = sleepingWaiter();
    Duration start = now();
    waiter.interrupt();

    assertThat(waiter.failure()).isInstanceOf(InterruptedException.class);
    assertThat(now().minus(start)).isLessThan(ofMillis(1));
  }

  @Test
  void aGrantThatAnInterruptCouldNotStopIsReturnedWithTheFlagSet() {
    client.interruptible = false;
    client.network = Network.slow(ZERO, ofSeconds(1));
    Task<Boolean> waiter = node.start("w", () -> lock.acquire().isValid() && Thread.interrupted());
    world.after(ofMillis(10), waiter::interrupt);

    assertThat(waiter.join()).isTrue();
  }

  @Test
  void aLocalReleaseWakesOnlyTheLongestWaiter() {
    Lease held = take(lock);
    Task<Lease> first = sleepingWaiter();
    Task<Lease> second = sleepingWaiter();
    int asked = client.requests(ACQUIRE).size();

    held.close();
    assertWakes(first);
    assertThat(second.isDone()).isFalse();
    assertThat(client.requests(ACQUIRE)).hasSize(asked + 1);
  }

  @Test
  void aLocalReleaseWakesAWaiterWhoseFirstRefusalIsStillOnItsWay() {
    Lease held = take(lock);
    client.network = Network.slow(ZERO, ofMillis(2));
    Task<Lease> waiter = node.start("waiter", lock::acquire);
    world.sleep(ofNanos(100_000));
    client.network = Network.HEALTHY;

    held.close();
    assertWakes(waiter);
  }

  @Test
  void aWokenWaiterThatLeavesWakesTheNext() {
    Lease held = take(lock);
    Task<Lease> first = sleepingWaiter();
    Task<Lease> second = sleepingWaiter();

    held.close();
    first.interrupt();
    assertWakes(second);
  }

  @Test
  void aReleaseThatSucceedsInTheBackgroundWakesAWaiter() {
    Lease held = take(lock);
    Task<Lease> waiter = sleepingWaiter();

    client.network = Network.DOWN;
    held.close();
    client.network = Network.HEALTHY;
    assertWakes(waiter);
  }

  @Test
  void aLocalForcedReleaseWakesAWaiter() {
    take(rival);
    Task<Lease> waiter = sleepingWaiter();

    lock.forceRelease(server.holder("job").orElseThrow());
    assertWakes(waiter);
  }

  @Test
  void aThreadThatWaitsForItsOwnLockGetsOneWarningAndAHint() {
    take(lock);

    assertThatThrownBy(() -> lock.acquire(ofSeconds(1)))
        .isInstanceOf(LockTimeoutException.class)
        .hasMessageContaining("not reentrant");
    world.sleep(ofMillis(1));
    assertThat(log.messages()).singleElement().asString().contains("'job'", "not reentrant");
  }

  @Test
  void aThreadThatWaitsForAnotherThreadGetsNeither() {
    take(lock);

    assertThat(node.start("other", () -> lock.acquire(ofSeconds(1))).failure())
        .hasMessageNotContaining("reentrant");
    assertThat(log.messages()).isEmpty();
  }

  private void holdFor(Duration time) {
    Lease lease = take(rival);
    node.start(
        "holder",
        () -> {
          world.sleep(time);
          return lease.release();
        });
  }

  /** A waiter that has backed off, so that it is unlikely to ask in any given few milliseconds. */
  private Task<Lease> sleepingWaiter() {
    Task<Lease> waiter = node.start("waiter", lock::acquire);
    world.sleep(ofSeconds(2));
    return waiter;
  }

  private void assertWakes(Task<Lease> waiter) {
    Duration start = now();
    assertThat(waiter.join().isValid()).isTrue();
    assertThat(now().minus(start)).isLessThan(ofMillis(3));
  }
}
