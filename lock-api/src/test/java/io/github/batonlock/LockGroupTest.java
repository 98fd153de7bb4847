package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.HOLD_AT_MOST;
import static io.github.batonlock.sim.Network.only;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Taking a group. Its first name is "a", and the rival wants its last, "job". */
class LockGroupTest extends SimulatedTest {
  private enum Call {
    BLOCKING,
    FUTURE
  }

  private final DistributedLock first = locks.lock("a");
  private final LockGroup group = LockGroup.of(lock, first);

  @Test
  void callAsyncHoldsAllTheLocksUntilItsWorkEndsEvenIfItIsCancelled() {
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<String> call = group.callAsync(ZERO, leases -> work);
    world.sleep(ofSeconds(1));

    call.cancel(false);
    world.sleep(ofSeconds(60));
    assertThat(List.of(server.holder("a"), server.holder("job"))).allMatch(Optional::isPresent);

    work.complete("done");
    world.sleep(ofSeconds(1));
    assertThat(List.of(server.holder("a"), server.holder("job"))).allMatch(Optional::isEmpty);
  }

  @Test
  void callAsyncGivesTheWorksResultOrElseTheLossOfAnyLock() {
    CompletableFuture<String> lasting = group.callAsync(ZERO, leases -> completedFuture("done"));
    assertThat(world.join(lasting)).isEqualTo("done");

    CompletableFuture<String> call =
        group.callAsync(
            ZERO,
            leases -> {
              server.delete("job");
              return completedFuture("done");
            });

    assertThat(world.failureOf(call))
        .isInstanceOf(LeaseLostException.class)
        .hasMessageContaining("'job': it is gone");
  }

  @Test
  void aGroupThatMakesNoSenseIsRefusedWithItsCause() {
    assertRefused("must not be empty", List.of());
    assertRefused("another Locks", List.of(first, rival));
    assertRefused("twice, with different terms", List.of(lock, lock.shared()));
    assertRefused("twice, with different terms", List.of(lock, lock.withLease(ofSeconds(1))));
    assertRefused("at most 1,000", names(1001));
    assertThatNullPointerException().isThrownBy(() -> LockGroup.of(lock, null));
    assertThatIllegalStateException()
        .isThrownBy(() -> LockGroup.of(first, lock.interruptOnLoss()).acquireAsync(ZERO));
    assertThat(client.requests).isEmpty();
  }

  @Test
  void aNameGivenTwiceCountsOnceAndTheCallersListIsCopied() {
    List<DistributedLock> given = new ArrayList<>(names(1000));
    given.add(locks.lock("n0"));
    LockGroup largest = LockGroup.of(given);
    given.clear();
    client.network = Network.INSTANT;

    assertThat(largest.tryAcquire()).isPresent();
    assertThat(client.requests).hasSize(1000);
  }

  @ParameterizedTest
  @EnumSource
  void locksAreTakenInTheOrderOfTheirNamesEachOnItsOwnTerms(Call call) {
    take(rival.shared());
    DistributedLock brief = locks.lock("Z").withLease(ofSeconds(1));

    start(call, LockGroup.of(lock.shared(), first, brief), ofSeconds(1)).join();
    assertThat(client.requests)
        .extracting(r -> r.name + " " + r.lease.toSeconds())
        .containsExactly("Z 1", "a 30", "job 30");
  }

  @Test
  void aSingleTryWorksOnAnInterruptedThreadAndAWaitDoesNot() {
    Thread.currentThread().interrupt();
    group.tryAcquire().orElseThrow().close();

    assertThatThrownBy(() -> group.acquire(ofSeconds(1))).isInstanceOf(InterruptedException.class);
    assertThat(client.requests(ACQUIRE)).hasSize(2);
  }

  @Test
  void aBusyGroupIsEmptyAndHoldsNothing() throws Exception {
    take(rival);

    assertThat(group.tryAcquire()).isEmpty();
    assertThat(group.tryAcquire(ofSeconds(1))).isEmpty();
    assertNothingIsLeft();
  }

  @ParameterizedTest
  @EnumSource
  void oneWaitCoversAllTheNamesAndATimeoutFreesThoseTakenWhateverTheirMinimum(Call call) {
    take(rival);
    take(open(client("S")).lock("a").holdAtMost(ofSeconds(3)));
    Duration start = now();

    Task<?> caller = start(call, LockGroup.of(lock, first.holdAtLeast(ofMinutes(5))), ofSeconds(5));
    assertThat(caller.failure())
        .isInstanceOf(LockTimeoutException.class)
        .hasMessageContainingAll("'job'", "5000 ms");
    assertThat(now().minus(start)).isBetween(ofSeconds(5), ofMillis(5005));
    assertNothingIsLeft();
  }

  @ParameterizedTest
  @EnumSource
  void itKeepsWhatItHasWhileItWaitsForTheNext(Call call) {
    Lease inTheWay = take(rival);
    Task<LeaseGroup> caller = start(call, group, ofMinutes(5));

    world.sleep(ofMinutes(2));
    inTheWay.close();
    assertThat(caller.join().isValid()).isTrue();
    assertThat(acquiresOf("a")).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void theStoresTimeoutCountsForEachName(Call call) {
    client.network = Network.slow(ZERO, ofMillis(1500));

    assertThat(start(call, group, ZERO).join().isValid()).isTrue();
    assertTimeIs(ofSeconds(3));
  }

  @ParameterizedTest
  @EnumSource
  void aFailureOfTheStoreFreesThoseTaken(Call call) {
    Network broken = only(ACQUIRE, Network.failing(new LockStoreException("No permission", null)));
    client.network = r -> (r.name.equals("job") ? broken : Network.HEALTHY).carry(r);

    assertThat(start(call, group, ofSeconds(5)).failure())
        .isInstanceOf(LockStoreException.class)
        .hasMessageContaining("No permission");
    assertNothingIsLeft();
  }

  @Test
  void anInterruptFreesThoseTaken() {
    Task<LeaseGroup> caller = waitingForTheLast(Call.BLOCKING);

    caller.interrupt();
    assertThat(caller.failure()).isInstanceOf(InterruptedException.class);
    assertNothingIsLeft();
  }

  @Test
  void aCancellationAtAnyStepLeavesNothingHeldOrTheWholeGroupWithTheCaller() {
    LockGroup kept = LockGroup.of(first.holdAtLeast(ofMinutes(5)), lock);
    for (int micros = 0; ; micros += 20) {
      CompletableFuture<LeaseGroup> future = kept.acquireAsync(ofSeconds(1));
      world.sleep(Duration.ofNanos(1000L * micros));
      if (!future.cancel(false)) {
        assertThat(micros).as("two round trips").isGreaterThan(2000);
        assertThat(future.join().isValid()).isTrue();
        return;
      }
      world.sleep(ofMillis(5));
      assertNothingIsLeft();
      assertThat(isTaken()).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource
  void closingTheLocksEndsTheWaitAndFreesThoseTaken(Call call) {
    Task<LeaseGroup> caller = waitingForTheLast(call);

    locks.close();
    assertThat(server.holder("a")).as("as the close returns").isEmpty();
    assertThat(log.messages()).isEmpty();
    assertThat(caller.failure()).isInstanceOf(IllegalStateException.class);
    assertNothingIsLeft();
    assertThat(client.closes()).isOne();
    assertThat(start(call, group, ZERO).failure()).isInstanceOf(IllegalStateException.class);
  }

  @ParameterizedTest
  @EnumSource
  void aLossWhileItWaitsFreesTheRestAndStartsAgain(Call call) {
    Lease inTheWay = take(rival);
    Task<LeaseGroup> caller = start(call, LockGroup.of(first, locks.lock("b"), lock), ofMinutes(1));
    world.sleep(ofSeconds(1));
    server.delete("a");
    Lease usurper = take(open(client("S")).lock("a"));

    world.sleep(ofSeconds(10));
    assertThat(server.holder("b")).isEmpty();
    usurper.close();
    inTheWay.close();
    assertThat(caller.join().lease("a").fencingToken()).isGreaterThan(usurper.fencingToken());
  }

  @ParameterizedTest
  @EnumSource
  void afterTheWaitItStartsAgainOnlyOnceAndThenThrowsTheLoss(Call call) {
    client.network = only(ACQUIRE, Network.slow(ZERO, ofMillis(100)));
    LockGroup doomed = LockGroup.of(first.holdAtMost(ofMillis(210)), locks.lock("b"), lock);

    assertThat(start(call, doomed, ZERO).failure()).isInstanceOf(LeaseLostException.class);
    assertThat(acquiresOf("b")).isEqualTo(2);
    world.sleep(ofSeconds(1));
    assertNothingIsLeft();
    assertThat(server.holderCount("b") + server.holderCount("job")).isZero();
  }

  @Test
  void onlyALossAfterTheGroupWasTakenInterrupts() {
    Lease inTheWay = take(rival);
    Task<?> caller =
        node.start(
            "caller",
            () -> {
              LockGroup.of(first.interruptOnLoss(), lock).acquire(ofMinutes(1));
              world.sleepInterruptibly(ofMinutes(1));
              return null;
            });
    world.sleep(ofSeconds(1));

    server.delete("a");
    world.sleep(ofSeconds(11));
    inTheWay.close();
    world.sleep(ofSeconds(1));
    assertThat(caller.isDone()).isFalse();
    server.delete("a");
    assertThat(caller.failure()).isInstanceOf(InterruptedException.class);
  }

  @ParameterizedTest
  @EnumSource
  void groupsGivenInOppositeOrdersDoNotDeadlock(Call call) {
    Locks others = open(client("S"));
    Task<LeaseGroup> one = start(call, LockGroup.of(lock, first), ofSeconds(5));
    Task<LeaseGroup> other =
        start(call, LockGroup.of(others.lock("a"), others.lock("job")), ofSeconds(5));

    world.sleep(ofMillis(5));
    assertThat(one.isDone()).isNotEqualTo(other.isDone());
    (one.isDone() ? one : other).join().close();
    assertThat(one.join().isValid()).isNotEqualTo(other.join().isValid());
  }

  @ParameterizedTest
  @EnumSource
  void theDefaultMaximumAppliesToEachLock(Call call) {
    Locks limited = Locks.builder().store(client("S")).holdAtMost(ofSeconds(5)).build();
    LeaseGroup held = start(call, LockGroup.of(limited.lock("job")), ZERO).join();

    world.sleep(ofSeconds(5));
    assertLost(HOLD_AT_MOST, held::ensureValid);
  }

  private Task<LeaseGroup> start(Call call, LockGroup wanted, Duration wait) {
    return node.start(
        "caller",
        () -> {
          if (call == Call.BLOCKING) {
            return wanted.acquire(wait);
          }
          CompletableFuture<LeaseGroup> future = wanted.acquireAsync(wait);
          if (world.failureOf(future) instanceof RuntimeException failure) {
            throw failure;
          }
          return future.join();
        });
  }

  private Task<LeaseGroup> waitingForTheLast(Call call) {
    take(rival);
    Task<LeaseGroup> caller = start(call, group, ofMinutes(1));
    world.sleep(ofSeconds(1));
    assertThat(server.holder("a")).isPresent();
    return caller;
  }

  /** The first name is free as soon as the caller hears, and nothing goes on renewing. */
  private void assertNothingIsLeft() {
    assertThat(server.holder("a")).isEmpty();
    world.sleep(ofMillis(5));
    assertThat(node.isIdle()).isTrue();
  }

  private long acquiresOf(String name) {
    return client.requests(ACQUIRE).stream().filter(request -> request.name.equals(name)).count();
  }

  private List<DistributedLock> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> locks.lock("n" + i)).toList();
  }

  private static void assertRefused(String cause, List<DistributedLock> given) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> LockGroup.of(given))
        .withMessageContaining(cause);
  }
}
