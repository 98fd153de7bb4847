package io.github.batonlock.internal;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LockGroup;
import io.github.batonlock.internal.config.Limits;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What a lock's JDK view tells the Spring starter, which keeps count of re-entries itself. */
public interface ReentrantView {
  int NO_LIMIT = Limits.ANY_NUMBER;

  static ReentrantView of(DistributedLock lock) {
    return (ReentrantView) lock.asJdkLock();
  }

  /** A value that is equal for the views of one name from one {@code Locks}, on whatever terms. */
  Object identity();

  /**
   * Checks that this view's work may run under a lease that is held already.
   *
   * @throws IllegalStateException if that lease allows more holders than this view does
   */
  void checkReentry(Lease held);

  /** Like {@link #checkReentry(Lease)}, for a hold with this {@link #limit}. */
  void checkReentry(int heldLimit);

  /** The most holders that this view tolerates: 1 if exclusive, or up to {@link #NO_LIMIT}. */
  int limit();

  /**
   * Like {@link LockGroup#tryAcquire()}, which no interrupt ends, but it throws a timeout that
   * names the busy lock. The group must be from this view's {@code Locks}.
   */
  LeaseGroup acquireAtOnce(LockGroup group);

  /** Locks the view with a lease that this thread has just taken. It must have no hold yet. */
  void adopt(Lease lease);

  /** Unlocks the view, but leaves the release to the caller. Returns whether one is due. */
  boolean unlockWithoutRelease();

  /** Releases leases from this view's {@code Locks} as a group does, the last one first. */
  void releaseAll(List<Lease> leases);

  /** Frees such leases if no work was done under them, whatever their {@code holdAtLeast}. */
  CompletableFuture<Void> discardAll(List<Lease> leases);
}
