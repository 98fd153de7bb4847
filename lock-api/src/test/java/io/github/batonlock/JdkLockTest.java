package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static io.github.batonlock.sim.Request.Kind.RELEASE;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.sim.Task;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;

@SuppressWarnings("LockNotBeforeTry") // Unbalanced calls are the subject.
class JdkLockTest extends SimulatedTest {
  private final Lock view = lock.asJdkLock();

  @Test
  void holdsAreCountedAcrossViewsOfOneNameAndCostNoRequest() throws Exception {
    view.lock();
    locks.lock("job").withLease(ofSeconds(1)).asJdkLock().lockInterruptibly();
    assertThat(view.tryLock()).isTrue();
    assertThat(view.tryLock(1, SECONDS)).isTrue();

    for (int holds = 4; holds > 0; holds--) {
      assertThat(isTaken()).isTrue();
      view.unlock();
    }
    assertThat(client.requests).extracting(r -> r.kind).containsExactly(ACQUIRE, RELEASE);
    assertThatThrownBy(view::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void aHoldBelongsToItsThreadItsNameAndItsLocks() {
    view.lock();

    assertThat(node.start("other", () -> view.tryLock(1, SECONDS)).join()).isFalse();
    assertThat(node.start("other", lock::currentLease).join()).isEmpty();
    assertThat(node.start("other", Executors.callable(view::unlock)).failure())
        .isInstanceOf(IllegalMonitorStateException.class);
    assertThat(locks.lock("another").currentLease()).isEmpty();
    assertThat(rival.asJdkLock().tryLock()).isFalse();
  }

  @Test
  void theThreadReachesItsLeaseWhileItHoldsTheLock() {
    view.lock();
    assertThat(lock.currentLease()).map(Lease::fencingToken).contains(1L);

    view.unlock();
    assertThat(lock.currentLease()).isEmpty();
  }

  @Test
  void afterALossReentryFailsAndUnlockClearsTheHoldAndThrows() {
    view.lock();
    loseTheLock();

    assertLost(GONE, view::lock);
    assertLost(GONE, view::tryLock);
    assertLost(GONE, view::unlock);
    assertThat(lock.currentLease()).isEmpty();
    assertThat(view.tryLock()).isTrue();
  }

  @Test
  void everyNestedUnlockReportsTheLoss() {
    view.lock();
    view.lock();
    loseTheLock();

    assertLost(GONE, view::unlock);
    assertLost(GONE, view::unlock);
    assertThatThrownBy(view::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void aLeaderLoopStartsAfreshAfterOneUnlock() {
    for (int beat = 0; beat < 3; beat++) {
      assertThat(view.tryLock()).isTrue();
    }
    loseTheLock();
    assertLost(GONE, view::unlock);

    assertThat(view.tryLock()).isTrue();
    view.unlock();
    assertThat(isTaken()).isFalse();
  }

  @Test
  void lockWaitsThroughAnInterruptAndKeepsTheFlag() {
    Lease held = take(rival);
    Task<Boolean> waiter =
        node.start(
            "waiter",
            () -> {
              view.lock();
              return Thread.interrupted();
            });
    world.after(ofSeconds(1), waiter::interrupt);
    world.sleep(ofSeconds(2));
    assertThat(waiter.isDone()).isFalse();

    held.close();
    assertThat(waiter.join()).isTrue();
  }

  @Test
  void interruptibleReentryHeedsTheFlagAndAddsNoHold() {
    view.lock();
    Thread.currentThread().interrupt();
    assertThatThrownBy(view::lockInterruptibly).isInstanceOf(InterruptedException.class);

    view.unlock();
    assertThat(isTaken()).isFalse();
  }

  @Test
  void theLongestWaitDoesNotOverflow() throws Exception {
    client("dead").tryAcquire("job", "someone", ofSeconds(1));
    assertThat(view.tryLock(Long.MAX_VALUE, TimeUnit.DAYS)).isTrue();
  }

  @Test
  void thereAreNoConditions() {
    assertThatThrownBy(view::newCondition).isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void aThreadThatSkippedTheUnlockAfterALossIsToldWhyItCannotLockAgain() {
    Lock view = lock.asJdkLock();
    view.lock();
    loseTheLock();

    assertThatThrownBy(view::tryLock)
        .isInstanceOf(LeaseLostException.class)
        .hasMessageContainingAll("gone from the store", "has not unlocked it", "finally");

    assertThatThrownBy(view::unlock).hasMessageNotContaining("finally");
    assertThat(view.tryLock()).isTrue();
  }
}
