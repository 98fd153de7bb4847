package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.LeaseLostException.Reason.HOLD_AT_MOST;
import static io.github.batonlock.LeaseLostException.Reason.NOT_RENEWED;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static io.github.batonlock.sim.Request.Kind.RELEASE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.SimulatedStore;
import io.github.batonlock.spi.Abilities;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Locks with several holders. */
class SharingTest extends SimulatedTest {
  private final SimulatedStore queueing = client("Q").withQueue();
  private final DistributedLock queued = open(queueing).lock("job");

  @Test
  void readersShareWithRisingTokensAndKeepAWriterOutUntilTheLastHasLeft() {
    Lease first = take(lock.shared());
    Lease second = take(rival.shared());
    assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());

    second.close();
    assertThat(rival.tryAcquire()).isEmpty();
    first.close();
    take(rival);
    assertThat(lock.shared().tryAcquire()).isEmpty();
    assertThat(client.requests).extracting(r -> r.kind).containsExactly(ACQUIRE, RELEASE, ACQUIRE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aGrantToOneReaderDoesNotMakeTheLockBusyForThoseStillInLine(boolean withQueue) {
    DistributedLock readers = (withQueue ? queued : lock).shared();

    var tries = Stream.generate(() -> readers.tryAcquireAsync(ofMillis(3))).limit(200).toList();

    assertThat(tries).allMatch(each -> world.join(each).isPresent());
  }

  @Test
  void theLowestLimitCountsWhileItsHolderIsThere() {
    Lease strict = take(lock.sharedBy(2));
    take(rival.sharedBy(3));
    assertThat(rival.shared().tryAcquire()).isEmpty();

    strict.close();
    take(lock.shared());
    assertThat(lock.sharedBy(2).tryAcquire()).isEmpty();
    take(lock.sharedBy(3));
    assertThat(lock.shared().tryAcquire()).isEmpty();
  }

  @Test
  void theLastLimitGivenCountsAndOneIsExclusive() {
    take(lock.shared().sharedBy(1));

    assertThat(rival.shared().tryAcquire()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -1, Integer.MIN_VALUE})
  void aLimitBelowOneIsRefusedAtOnce(int limit) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> lock.sharedBy(limit))
        .withMessageContaining("sharedBy must be 1 or more, not " + limit);
  }

  @Test
  void aLiveReaderDoesNotRenewADeadOne() {
    Lease dead = take(lock.shared());
    Lease live = take(rival.shared());
    client.network = Network.DOWN;

    world.sleep(ofSeconds(31));
    assertLost(NOT_RENEWED, dead::ensureValid);
    assertThat(live.isValid()).isTrue();
    assertThat(server.holderCount("job")).isOne();
  }

  @Test
  void eachHolderKeepsItsPermitForItsOwnMinimum() {
    DistributedLock twoAMinute = lock.sharedBy(2).holdAtLeast(ofMinutes(1));
    take(twoAMinute).close();
    world.sleep(ofSeconds(20));
    take(twoAMinute).close();

    world.sleep(ofSeconds(39));
    assertThat(twoAMinute.tryAcquire()).isEmpty();
    world.sleep(ofSeconds(2));
    take(twoAMinute);
    assertThat(twoAMinute.tryAcquire()).isEmpty();
  }

  @Test
  void aMaximumEndsOneHolderAndLeavesTheOthers() {
    Lease stays = take(lock.shared());
    Lease limited = take(lock.shared().holdAtMost(ofSeconds(5)));

    world.sleep(ofSeconds(6));
    assertLost(HOLD_AT_MOST, limited::ensureValid);
    assertThat(server.holderCount("job")).isOne();
    world.sleep(ofMinutes(2));
    assertThat(stays.release()).isTrue();
  }

  @Test
  void aForcedReleaseEndsOnlyTheHolderThatItNames() {
    client.withInspection();
    Lease stays = take(rival.shared());
    Lease longest = take(rival.shared().withLease(ofSeconds(45)));

    Holder holder = lock.holder().orElseThrow();
    assertThat(lock.forceRelease(holder)).isTrue();
    assertThat(lock.forceRelease(holder)).isFalse();

    world.sleep(ofSeconds(16));
    assertLost(GONE, longest::ensureValid);
    assertThat(stays.isValid()).isTrue();
    assertThat(lock.holder().orElseThrow().owner()).isNotEqualTo(holder.owner());
  }

  @Test
  void aStoreWithoutSharingRefusesEverySharedCallBeforeAnyRequest() {
    Locks wrapped = Locks.builder().store(new Wrapper(client)).build();
    DistributedLock shared = wrapped.lock("job").shared();
    LockGroup group = LockGroup.of(wrapped.lock("a"), shared);

    Stream.<ThrowingCallable>of(
            shared::tryAcquire,
            shared::acquire,
            () -> shared.lead(lease -> {}),
            () -> wrapped.lock("job").asJdkReadWriteLock().readLock().tryLock(),
            group::tryAcquire,
            () -> group.acquire(ofSeconds(1)))
        .forEach(call -> assertNamesSharing(catchThrowable(call)));
    assertNamesSharing(world.failureOf(shared.acquireAsync(ofSeconds(1))));
    assertNamesSharing(world.failureOf(group.acquireAsync(ofSeconds(1))));
    assertThat(client.requests).isEmpty();

    take(shared.sharedBy(1)).close();
    wrapped.close();
    assertThat(client.closes()).isOne();
  }

  @Test
  void aWrapperThatPassesOnTheSharingOfItsStoreIsRefused() {
    client.with(Sharing.class, client);
    DistributedLock shared =
        Locks.builder().store(new Wrapper(client)).build().lock("job").shared();

    assertNamesSharing(catchThrowable(shared::tryAcquire));
  }

  @Test
  void aWrapperThatForwardsAbilitiesSharesUnderItsOwnNames() {
    LockStore forwarding =
        new Wrapper(queueing) {
          @Override
          public <T> Optional<T> ability(Class<T> type) {
            return Abilities.forward(this, queueing, type, Wrapper::storedName);
          }
        };
    DistributedLock shared = Locks.builder().store(forwarding).build().lock("job").sharedBy(2);

    Lease tried = take(shared);
    Lease waited = world.join(shared.acquireAsync(ofSeconds(1)));
    assertThat(server.holderCount("tenant:job")).isEqualTo(2);
    assertThat(shared.tryAcquire()).isEmpty();
    assertThat(tried.release() && waited.release()).isTrue();
  }

  @Test
  void readersInOneLineOnAStoreThatPollsGetInWithoutPauses() {
    Lease writer = take(lock);
    List<CompletableFuture<Lease>> readers = waiters(lock.shared(), 40);
    Duration start = now();

    writer.close();
    readers.forEach(world::join);
    assertThat(now().minus(start)).as("a round trip each").isLessThan(ofMillis(50));
  }

  @Test
  void readersDoNotPassAWaitingWriterAndAllGetInAfterIt() {
    Lease reader = take(rival.shared());
    CompletableFuture<Lease> writer = waiters(queued, 1).get(0);
    List<CompletableFuture<Lease>> behind = waiters(queued.shared(), 5);
    assertThat(behind).noneMatch(CompletableFuture::isDone);

    reader.close();
    world.join(writer).close();
    world.sleep(ofMillis(3));
    assertThat(behind).allMatch(CompletableFuture::isDone);
  }

  @Test
  void aWaiterThatIsGrantedExclusivelyAndOnlyWokenTurnsThatIntoASharedHold() {
    server.oldHandOvers = 1;
    Lease writer = take(rival);
    List<CompletableFuture<Lease>> readers = waiters(queued.shared(), 3);

    writer.close();
    world.sleep(ofMillis(4));
    assertThat(readers).allMatch(CompletableFuture::isDone);
    assertThat(server.holderCount("job")).isEqualTo(3);
  }

  /** The reader is on the writers' node, or on another, of which their line knows nothing. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void writersThatKeepGivingUpDoNotKeepAReaderOut(boolean sameNode) {
    take(rival.shared());
    List<CompletableFuture<Optional<Lease>>> writers = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      world.after(ofMillis(100L * i), () -> writers.add(queued.tryAcquireAsync(ofMillis(250))));
    }
    world.sleep(ofMillis(1050));
    DistributedLock reader = sameNode ? queued : open(client("S").withQueue()).lock("job");

    assertThat(world.join(reader.shared().tryAcquireAsync(ofMillis(260)))).isPresent();
    assertThat(world.join(writers.get(0))).isEmpty();
  }

  @Test
  void aThreadIsWarnedOfItsOwnLeaseOnlyIfThatKeepsItOut() throws Exception {
    take(lock.sharedBy(2));
    take(rival.shared());
    assertThat(lock.shared().tryAcquire(ofMillis(50))).isEmpty();
    assertThat(log.messages()).isEmpty();

    assertThatThrownBy(() -> lock.acquire(ofMillis(50))).hasMessageContaining("not reentrant");
  }

  /** They have waited for a few seconds when this returns. */
  private List<CompletableFuture<Lease>> waiters(DistributedLock wanted, int count) {
    var futures = Stream.generate(() -> wanted.acquireAsync(ofMinutes(1))).limit(count).toList();
    world.sleep(ofSeconds(3));
    return futures;
  }

  private static void assertNamesSharing(Throwable refusal) {
    assertThat(refusal)
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContainingAll("'job'", "Sharing", "Abilities.forward");
  }

  /** Changes the names, and passes on whatever abilities its store has. */
  private static class Wrapper implements LockStore {
    private final LockStore wrapped;

    Wrapper(LockStore wrapped) {
      this.wrapped = wrapped;
    }

    static String storedName(String name) {
      return "tenant:" + name;
    }

    @Override
    public Attempt tryAcquire(String name, String owner, Duration lease) {
      return wrapped.tryAcquire(storedName(name), owner, lease);
    }

    @Override
    public boolean renew(String name, String owner, Duration lease) {
      return wrapped.renew(storedName(name), owner, lease);
    }

    @Override
    public boolean release(String name, String owner) {
      return wrapped.release(storedName(name), owner);
    }

    @Override
    public <T> Optional<T> ability(Class<T> type) {
      return wrapped.ability(type);
    }

    @Override
    public void close() {
      wrapped.close();
    }
  }
}
