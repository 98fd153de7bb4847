package io.github.batonlock.spring;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.spring.internal.LockSet;
import io.github.batonlock.spring.internal.ReentrantHold;
import io.github.batonlock.spring.internal.transaction.ThreadTransactions;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;

/** Gives a lock to this thread's Spring transaction, for code that cannot use {@link Locked}. */
public final class CurrentTransaction {
  private CurrentTransaction() {}

  /**
   * Waits for the lock, and holds it until the transaction has committed or rolled back. If the
   * lease is lost, the transaction rolls back with {@link LeaseLostException}. A thread that holds
   * the lock already enters it again, as under {@link Locked}.
   *
   * <p>The lease is for its fencing token. Do not close it: that would stop the commit.
   *
   * @throws IllegalStateException if this thread has no transaction, or holds the lock with a
   *     higher {@linkplain DistributedLock#sharedBy limit}
   * @throws LockTimeoutException if the lock is still busy after the wait
   * @throws CancellationException if the wait is interrupted. It is unchecked so that it rolls the
   *     transaction back, and the thread's flag is set.
   */
  public static Lease hold(DistributedLock lock, Duration wait) {
    Objects.requireNonNull(lock, "lock");
    Objects.requireNonNull(wait, "wait");
    return ThreadTransactions.holdUntilEnd(() -> enter(LockSet.of(lock), wait)).leases().get(0);
  }

  private static ReentrantHold enter(LockSet locks, Duration wait) {
    try {
      return ReentrantHold.enter(locks, wait);
    } catch (InterruptedException e) {
      throw ReentrantHold.cancelled(locks, e);
    }
  }
}
