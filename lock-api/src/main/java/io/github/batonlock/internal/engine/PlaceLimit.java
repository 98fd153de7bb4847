package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.time.Scheduler;

/**
 * How many places a {@link Line} may have. Used under the line's guard.
 *
 * <p>A line with a place for every waiter has no heirs. Each waiter that gives up and comes back
 * then costs two requests, and a few hundred of them can crowd out the holder's. So a line that
 * keeps losing places takes no more than it has left, for a second. Those who come back wait in the
 * backlog, and inherit.
 */
final class PlaceLimit {
  static final int USUAL = 16;

  private static final int LOST_IN_A_ROW = 3;
  private static final long LOWERED_FOR = SECONDS.toNanos(1);

  private final Scheduler scheduler;
  private int lostInARow;
  private int lowered;
  private long loweredUntil = Long.MIN_VALUE;

  PlaceLimit(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  int get() {
    return lowered > 0 && scheduler.now() < loweredUntil ? lowered : USUAL;
  }

  void placeGranted() {
    lostInARow = 0;
  }

  /** A place has gone with its waiter. */
  void placeLost() {
    lostInARow++;
  }

  /** If places keep being lost, makes this number the limit for a while. */
  void lowerIfLosing(int places) {
    if (lostInARow >= LOST_IN_A_ROW) {
      lowered = Math.max(1, Math.min(places, USUAL));
      loweredUntil = scheduler.now() + LOWERED_FOR;
    }
  }

  /**
   * If every waiter wants something else, none has an heir. The oldest in the backlog is then about
   * to give up too, so after a few lost places the newest gets every other one.
   */
  boolean nextGoesToNewest() {
    return WaitQueue.goesToLast(lostInARow);
  }
}
