package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.time.Scheduler;

/**
 * How many places a {@link Line} may have, and who gets the next. Used under the line's guard.
 *
 * <p>A line with a place for every waiter has no heirs. Each waiter that gives up and comes back
 * then costs two requests, and a few hundred of them can crowd out the holder's. So a line that
 * keeps losing places takes no more than it has left, for a second. Those who come back wait in the
 * backlog, and inherit. That is only for exclusive waiters: a release lets sharers in together only
 * if each has a place.
 */
final class PlaceLimit {
  static final int USUAL = 16;

  /** Losing this many places within the period, with no grant between, lowers the limit. */
  private static final int MANY = 8;

  private static final long PERIOD = SECONDS.toNanos(1);

  private final Scheduler scheduler;
  private int lostInARow;
  private int lostLately;
  private long latelyEndsAt = Long.MIN_VALUE;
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
    latelyEndsAt = Long.MIN_VALUE; // The next loss starts a new period.
  }

  /** A place has gone with its waiter. {@code mayLower} says that a backlog would have saved it. */
  void placeLost(int placesLeft, boolean mayLower) {
    lostInARow++;
    long now = scheduler.now();
    if (now >= latelyEndsAt) {
      lostLately = 0;
      latelyEndsAt = now + PERIOD;
    }
    if (++lostLately >= MANY && mayLower) {
      lowered = placesLeft;
      loweredUntil = now + PERIOD;
    }
  }

  void restore() {
    lowered = 0;
  }

  /**
   * If every waiter wants something else, none has an heir. The oldest in the backlog is then about
   * to give up too, so after a few lost places the newest gets every other one.
   */
  boolean nextGoesToNewest() {
    return WaitQueue.goesToLast(lostInARow);
  }
}
