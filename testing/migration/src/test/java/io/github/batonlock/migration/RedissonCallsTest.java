package io.github.batonlock.migration;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;

/** The calls of an {@code RLock}, each beside what takes its place. */
class RedissonCallsTest extends RedisFixture {
  private final ExecutorService poolOfOne = Executors.newSingleThreadExecutor();
  private final AtomicInteger runs = new AtomicInteger();
  private RedissonClient redisson;
  private Locks locks;

  private interface Form {
    void run(Runnable work) throws InterruptedException;
  }

  @BeforeEach
  void connect() {
    redisson = redissonNode();
    locks = batonNode();
    closing(poolOfOne::shutdownNow);
  }

  private void guardedOnRedisson(Runnable work) throws InterruptedException {
    RLock lock = redisson.getLock("stock");
    try {
      if (lock.tryLock(5, SECONDS)) {
        work.run();
      }
    } finally {
      if (lock.isHeldByCurrentThread()) {
        lock.unlock();
      }
    }
  }

  private void unguardedOnBaton(Runnable work) throws InterruptedException {
    Lock lock = locks.lock("stock").asJdkLock();
    if (lock.tryLock(5, SECONDS)) {
      try {
        work.run();
      } finally {
        lock.unlock();
      }
    }
  }

  private void guardedOnBaton(Runnable work) throws InterruptedException {
    DistributedLock stock = locks.lock("stock");
    Lock lock = stock.asJdkLock();
    try {
      if (lock.tryLock(5, SECONDS)) {
        work.run();
      }
    } finally {
      if (stock.currentLease().isPresent()) {
        lock.unlock();
      }
    }
  }

  private void guardedByIsValid(Runnable work) throws InterruptedException {
    DistributedLock stock = locks.lock("stock");
    try {
      if (stock.asJdkLock().tryLock(5, SECONDS)) {
        work.run();
      }
    } finally {
      if (stock.currentLease().filter(Lease::isValid).isPresent()) {
        stock.asJdkLock().unlock();
      }
    }
  }

  private void withALease(Runnable work) throws InterruptedException {
    locks.lock("stock").runWhenFree(Duration.ofSeconds(5), lease -> work.run());
  }

  @Test
  void redissonsGuardHidesALossAndItsThreadLocksAgain() throws Exception {
    onPool(this::guardedOnRedisson, () -> assertThat(redis.number("DEL", "stock")).isOne());
    onPool(this::guardedOnRedisson, runs::incrementAndGet);

    assertThat(runs).hasValue(1);
  }

  @Test
  void aGuardOfIsValidBreaksThePoolsThreadAndTheExceptionSaysWhy() throws Exception {
    onPool(this::guardedByIsValid, this::loseTheLease);

    for (int task = 0; task < 3; task++) {
      assertThatThrownBy(() -> onPool(this::guardedByIsValid, runs::incrementAndGet))
          .cause()
          .isInstanceOf(LeaseLostException.class)
          .hasMessageContainingAll(
              "'stock'", "This thread locked it earlier and has not unlocked it", "finally block");
    }
    assertThat(runs).hasValue(0);
    assertThat(locks.lock("stock").holder()).isEmpty();
  }

  @Test
  void withNoGuardOrOneOfIsPresentALossIsReportedOnceAndTheThreadLocksAgain() throws Exception {
    for (Form form : List.<Form>of(this::unguardedOnBaton, this::guardedOnBaton)) {
      assertThatThrownBy(() -> onPool(form, this::loseTheLease))
          .cause()
          .isInstanceOf(LeaseLostException.class);
      onPool(form, runs::incrementAndGet);
    }

    assertThat(runs).hasValue(2);
    assertThat(locks.lock("stock").holder()).isEmpty();
  }

  @Test
  void onlyAGuardFreesTheOuterHoldWhenAnInnerAttemptIsInterrupted() {
    DistributedLock stock = locks.lock("stock");
    stock.asJdkLock().lock();

    interrupt(this::unguardedOnBaton);
    assertThat(stock.holder()).isPresent();
    interrupt(this::guardedOnBaton);
    assertThat(stock.holder()).isEmpty();
  }

  private void interrupt(Form form) {
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> form.run(runs::incrementAndGet))
        .isInstanceOf(InterruptedException.class);
  }

  @Test
  void theThreadAlsoLocksAgainAfterALossInANestedGuard() throws Exception {
    Form nested =
        work ->
            guardedOnBaton(
                () ->
                    assertThatThrownBy(() -> guardedOnBaton(work))
                        .isInstanceOf(LeaseLostException.class));

    onPool(nested, this::loseTheLease);
    onPool(this::guardedOnBaton, runs::incrementAndGet);

    assertThat(runs).hasValue(1);
    assertThat(locks.lock("stock").holder()).isEmpty();
  }

  @Test
  void aGuardOfIsPresentSkipsTheUnlockIfTheWaitFailed() {
    interrupt(this::guardedOnBaton);

    assertThat(runs).hasValue(0);
  }

  @Test
  void aLossInAFinallyBlockReplacesTheWorksExceptionAndALeaseKeepsBoth() {
    RuntimeException failure = new IllegalArgumentException("out of stock");
    Runnable failAfterALoss =
        () -> {
          redis.call("DEL", "lock:stock");
          throw failure;
        };

    assertThatThrownBy(() -> unguardedOnBaton(failAfterALoss))
        .isInstanceOf(LeaseLostException.class)
        .hasNoSuppressedExceptions();
    assertThatThrownBy(() -> withALease(failAfterALoss)).isSameAs(failure);
    assertThat(failure.getSuppressed()).singleElement().isInstanceOf(LeaseLostException.class);
  }

  @Test
  void unlockAfterALossThrowsDifferentExceptions() {
    Lock before = redisson.getLock("stock");
    Lock after = locks.lock("stock").asJdkLock();
    before.lock();
    after.lock();

    redis.call("DEL", "stock", "lock:stock");

    assertThatThrownBy(before::unlock).isInstanceOf(IllegalMonitorStateException.class);
    assertThatThrownBy(after::unlock).isInstanceOf(LeaseLostException.class);
    assertThatThrownBy(after::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  /** One outage for all four calls, since Redisson's retries take several seconds. */
  @Test
  @SuppressWarnings("LockNotBeforeTry") // The calls themselves are the subject.
  void inAnOutageRedissonThrowsWhereBatonsLockWaitsAndItsUnlockReturns() throws Exception {
    RedissonClient before = redissonNode(Duration.ofSeconds(5));
    Locks after = closing(Locks.open(redis.url()));
    before.getLock("held").lock();
    after.lock("held").asJdkLock().lock();

    redis.stop();

    Future<?> redissonsLock = inBackground(Executors.callable(() -> before.getLock("free").lock()));
    Future<?> batonsLock =
        poolOfOne.submit(
            () -> {
              after.lock("free").asJdkLock().lock();
              after.lock("free").asJdkLock().unlock();
            });
    after.lock("held").asJdkLock().unlock();
    assertThatThrownBy(before.getLock("held")::unlock).isInstanceOf(RedisException.class);
    assertThatThrownBy(() -> result(redissonsLock)).cause().isInstanceOf(RedisException.class);
    assertThat(batonsLock).isNotDone();

    redis.restart();

    result(batonsLock);
  }

  @Test
  void aBoundedWaitThrowsInAnOutageAndWhenBusy() {
    DistributedLock stock = closing(Locks.open(redis.url())).lock("stock");
    Duration wait = Duration.ofMillis(50);
    redis.call("SET", "lock:stock", "another-node");
    assertThatThrownBy(() -> locks.lock("stock").runWhenFree(wait, lease -> runs.incrementAndGet()))
        .isInstanceOf(LockTimeoutException.class);

    redis.kill();

    assertThatThrownBy(() -> stock.runWhenFree(wait, lease -> runs.incrementAndGet()))
        .isInstanceOf(LockStoreException.class);
    assertThatThrownBy(() -> stock.asJdkLock().tryLock(wait.toMillis(), MILLISECONDS))
        .isInstanceOf(LockStoreException.class);
    assertThat(runs).hasValue(0);
  }

  @Test
  void holdAtMostEndsAHoldAsALeaseTimeDoes() throws Exception {
    long waitTime = PATIENCE.toSeconds();
    long leaseTime = 1;

    assertThat(tryLockOnRedisson(waitTime, leaseTime)).isTrue();
    assertThat(tryLockOnBaton(waitTime, leaseTime)).isTrue();

    await().until(() -> redis.number("EXISTS", "stock", "lock:stock") == 0);
    assertThatThrownBy(locks.lock("stock").asJdkLock()::unlock)
        .isInstanceOf(LeaseLostException.class);
  }

  private boolean tryLockOnRedisson(long waitTime, long leaseTime) throws InterruptedException {
    boolean locked = redisson.getLock("stock").tryLock(waitTime, leaseTime, SECONDS);
    return locked;
  }

  private boolean tryLockOnBaton(long waitTime, long leaseTime) throws InterruptedException {
    Lock lock = locks.lock("stock").holdAtMost(Duration.ofSeconds(leaseTime)).asJdkLock();
    boolean locked = lock.tryLock(waitTime, SECONDS);
    return locked;
  }

  @Test
  void holdAtLeastTakesThePlaceOfALockThatIsLeftToExpire() {
    DistributedLock reminder = locks.lock("reminder").holdAtLeast(Duration.ofMinutes(5));

    assertThat(reminder.runIfFree(lease -> runs.incrementAndGet())).isTrue();
    assertThat(reminder.runIfFree(lease -> runs.incrementAndGet())).isFalse();
    redis.call("PEXPIRE", "lock:reminder", 0);
    assertThat(reminder.runIfFree(lease -> runs.incrementAndGet())).isTrue();
  }

  @Test
  void holderAndForceReleaseDoWhatIsLockedAndForceUnlockDo() throws Exception {
    RLock before = redisson.getLock("stock");
    DistributedLock after = locks.lock("stock");
    assertThat(after.holder().isPresent()).isEqualTo(before.isLocked()).isFalse();

    result(poolOfOne.submit(() -> before.lock()));
    Lease lease = batonNode().lock("stock").tryAcquire().orElseThrow();
    assertThat(after.holder().isPresent()).isEqualTo(before.isLocked()).isTrue();
    assertThat(after.status().holders()).hasSize(1);

    before.forceUnlock();
    after.holder().ifPresent(after::forceRelease);
    assertThat(after.holder().isPresent()).isEqualTo(before.isLocked()).isFalse();
    assertThat(lease.release()).isFalse();
  }

  /** Deletes the key, and has this thread's lease find out, as its next renewal would. */
  private void loseTheLease() {
    redis.call("DEL", "lock:stock");
    Lease lease = locks.lock("stock").currentLease().orElseThrow();
    assertThatThrownBy(lease::confirm).isInstanceOf(LeaseLostException.class);
  }

  private void onPool(Form form, Runnable work) throws Exception {
    Callable<Void> task =
        () -> {
          form.run(work);
          return null;
        };
    result(poolOfOne.submit(task));
  }
}
