package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static io.github.batonlock.sim.Request.Kind.RELEASE;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

@SuppressWarnings("LockNotBeforeTry") // Unbalanced calls are the subject.
class JdkReadWriteLockTest extends SimulatedTest {
  private final Lock read = lock.asJdkReadWriteLock().readLock();
  private final Lock write = lock.asJdkReadWriteLock().writeLock();

  @Test
  void eachThreadThatReadsHasALeaseOfItsOwn() {
    read.lock();
    read.lock();

    assertThat(node.start("other", write::tryLock).join()).isFalse();
    assertThat(node.start("other", read::tryLock).join()).isTrue();
    assertThat(server.holderCount("job")).isEqualTo(2);
    read.unlock();
    read.unlock();
    assertThat(server.holderCount("job")).isOne();
  }

  @Test
  void theReadLockHasTheLocksLimitAndTheWriteLockIsExclusiveAllTheSame() {
    ReadWriteLock limited = lock.sharedBy(2).asJdkReadWriteLock();
    limited.writeLock().lock();
    assertThat(rival.shared().tryAcquire()).isEmpty();
    limited.writeLock().unlock();

    limited.readLock().lock();
    take(rival.shared());
    assertThat(rival.shared().tryAcquire()).isEmpty();
  }

  @Test
  void anUpgradeIsRefusedWithoutARequestAndLeavesTheHoldAsItWas() {
    read.lock();

    Stream.<ThrowingCallable>of(
            write::lock,
            write::lockInterruptibly,
            write::tryLock,
            () -> write.tryLock(1, SECONDS),
            lock.asJdkLock()::lock)
        .forEach(
            upgrade ->
                assertThatIllegalStateException()
                    .isThrownBy(upgrade)
                    .withMessageContainingAll("held as shared", "as exclusive", "no upgrade"));
    read.unlock();
    assertThat(client.requests).extracting(r -> r.kind).containsExactly(ACQUIRE, RELEASE);
  }

  @Test
  void reentryIsMeasuredAgainstTheLimitOfTheThreadsLease() {
    lock.sharedBy(3).asJdkLock().lock();

    assertThat(read.tryLock()).isTrue();
    assertThat(lock.sharedBy(3).asJdkLock().tryLock()).isTrue();
    assertThatIllegalStateException()
        .isThrownBy(lock.sharedBy(2).asJdkLock()::lock)
        .withMessageContainingAll("held as shared by 3", "as shared by 2");
  }

  @Test
  void aWriterThatReadsKeepsItsExclusiveLeaseRenewedUntilBothAreUnlocked() {
    write.lock();
    Lease exclusive = lock.currentLease().orElseThrow();
    read.lock();
    write.unlock();

    world.sleep(ofMinutes(5));
    assertThat(lock.shared().currentLease()).containsSame(exclusive);
    assertThat(exclusive.isValid()).isTrue();
    assertThat(rival.shared().tryAcquire()).isEmpty();
    read.unlock();
    assertThat(isTaken()).isFalse();
  }

  @Test
  void unlockingTheOtherSideIsRefusedAndKeepsTheLock() {
    read.lock();
    assertThatThrownBy(write::unlock)
        .isInstanceOf(IllegalMonitorStateException.class)
        .hasMessageContaining("for writing");
    read.unlock();

    write.lock();
    assertThatThrownBy(read::unlock)
        .isInstanceOf(IllegalMonitorStateException.class)
        .hasMessageContaining("for reading");
    assertThat(isTaken()).isTrue();
  }

  @Test
  void aLossIsThrownByTheUnlockOfEachSide() {
    write.lock();
    read.lock();
    loseTheLock();

    assertLost(GONE, read::unlock);
    assertLost(GONE, write::unlock);
    assertThat(read.tryLock()).isTrue();
  }
}
