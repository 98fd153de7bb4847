package io.github.batonlock;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Lets a few warnings of one kind through in each ten seconds, so that an outage is no flood. */
final class Ration {
  private static final long PERIOD = SECONDS.toNanos(10);

  private final int perPeriod;
  private final ReentrantLock guard = new ReentrantLock();
  private long periodEnd = Long.MIN_VALUE;
  private int left;
  private long leftOut;

  Ration(int perPeriod) {
    this.perPeriod = perPeriod;
  }

  /** What to add to the warning, or null if the warning is to be left out. */
  @Nullable String take(long now) {
    guard.lock();
    try {
      if (now >= periodEnd) {
        periodEnd = now + PERIOD;
        left = perPeriod;
      }
      if (left == 0) {
        leftOut++;
        return null;
      }
      left--;
      String note = leftOut == 0 ? "" : " (" + leftOut + " earlier ones were not logged.)";
      leftOut = 0;
      return note;
    } finally {
      guard.unlock();
    }
  }
}
