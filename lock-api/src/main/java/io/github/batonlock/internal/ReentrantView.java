package io.github.batonlock.internal;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;

/** What a lock's JDK view tells the Spring starter, which keeps count of re-entries itself. */
public interface ReentrantView {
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
}
