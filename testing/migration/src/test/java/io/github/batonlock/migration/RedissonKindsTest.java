package io.github.batonlock.migration;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LockGroup;
import io.github.batonlock.Locks;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.redisson.api.RFencedLock;
import org.redisson.api.RLock;
import org.redisson.api.RSemaphore;
import org.redisson.api.RedissonClient;

/** Redisson's other kinds of lock, each beside what takes its place. */
class RedissonKindsTest extends RedisFixture {
  private RedissonClient redisson;
  private Locks locks;

  @BeforeEach
  void connect() {
    redisson = redissonNode();
    locks = batonNode();
  }

  @Test
  void readersShareOnBothAndOnlyBatonThrowsAtAnUpgrade() throws Exception {
    ReadWriteLock before = redisson.getReadWriteLock("prices");
    ReadWriteLock after = locks.lock("prices").asJdkReadWriteLock();

    for (ReadWriteLock lock : List.of(before, after)) {
      assertThat(lock.readLock().tryLock()).isTrue();
      assertThat(isFreeForAnotherThread(lock.readLock())).isTrue();
      assertThat(isFreeForAnotherThread(lock.writeLock())).isFalse();
    }

    assertThat(before.writeLock().tryLock()).isFalse();
    assertThatThrownBy(after.writeLock()::tryLock).isInstanceOf(IllegalStateException.class);
    after.readLock().unlock();
  }

  @Test
  void bothSemaphoresAdmitTheirNumberAndOnlyRedissonsIsReleasedByAnyone() {
    RSemaphore before = redisson.getSemaphore("exports");
    before.trySetPermits(2);
    assertThat(before.tryAcquire(2)).isTrue();
    assertThat(before.tryAcquire()).isFalse();
    redissonNode().getSemaphore("exports").release();
    assertThat(before.tryAcquire()).isTrue();

    DistributedLock after = locks.lock("exports").sharedBy(2);
    Lease first = closing(after.tryAcquire().orElseThrow());
    closing(after.tryAcquire().orElseThrow());
    assertThat(after.tryAcquire()).isEmpty();
    first.close();
    assertThat(after.tryAcquire().map(this::closing)).isPresent();
  }

  @Test
  void aGroupTakesAllOrNoneAsAMultiLockDoes() throws Exception {
    RLock before = redisson.getMultiLock(redisson.getLock("a"), redisson.getLock("b"));
    LockGroup after = LockGroup.of(locks.lock("a"), locks.lock("b"));
    RLock othersLock = redissonNode().getLock("b");
    othersLock.lock();

    try (Lease othersLease = locks.lock("b").tryAcquire().orElseThrow()) {
      assertThat(before.tryLock()).isFalse();
      assertThat(after.tryAcquire()).isEmpty();
      assertThat(redis.number("EXISTS", "a", "lock:a")).isZero();
    }
    othersLock.unlock();

    assertThat(before.tryLock()).isTrue();
    try (LeaseGroup leases = after.acquire(PATIENCE)) {
      assertThat(redis.number("EXISTS", "a", "b", "lock:a", "lock:b")).isEqualTo(4);
    }
  }

  @Test
  void anAsynchronousHoldBelongsToAThreadIdOnRedissonAndToALeaseOnBaton() throws Exception {
    RLock before = redisson.getLock("stock");
    long threadId = -1;
    result(before.lockAsync(threadId));
    assertThatThrownBy(() -> result(before.unlockAsync()))
        .hasRootCauseInstanceOf(IllegalMonitorStateException.class);
    result(before.unlockAsync(threadId));

    DistributedLock after = locks.lock("stock");
    Lease lease = result(after.acquireAsync(PATIENCE));
    result(inBackground(() -> result(lease.releaseAsync())));
    boolean valid = result(after.callAsync(PATIENCE, held -> completedFuture(held.isValid())));
    assertThat(valid).isTrue();
    assertThat(redis.number("EXISTS", "stock", "lock:stock")).isZero();
  }

  @Test
  void redissonsTokensCountFromOneAndSoAreBelowBatons() {
    RFencedLock before = redisson.getFencedLock("stock");
    assertThat(before.lockAndGetToken()).isOne();
    before.unlock();

    try (Lease after = locks.lock("stock").tryAcquire().orElseThrow()) {
      assertThat(before.lockAndGetToken()).isEqualTo(2).isLessThan(after.fencingToken());
    }
  }

  private boolean isFreeForAnotherThread(Lock lock) throws Exception {
    return result(
        inBackground(
            () -> {
              boolean free = lock.tryLock();
              if (free) {
                lock.unlock();
              }
              return free;
            }));
  }
}
