package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.time.Scheduler;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Logs at most a few warnings in each ten seconds, so that an outage does not flood the log. */
final class RateLimitedLog {
  private static final long PERIOD = SECONDS.toNanos(10);

  private final int perPeriod;
  private final Scheduler scheduler;
  private final ReentrantLock guard = new ReentrantLock();
  private long periodEnd = Long.MIN_VALUE;
  private int allowed;
  private long skipped;

  RateLimitedLog(int perPeriod, Scheduler scheduler) {
    this.perPeriod = perPeriod;
    this.scheduler = scheduler;
  }

  /**
   * Logs on a listener thread, because a log can block. The limit applies before the job is queued,
   * or a flood of blocked jobs would grow the pool.
   */
  void warn(Supplier<String> message) {
    warn(message, null);
  }

  void warn(Supplier<String> message, @Nullable Throwable thrown) {
    String suffix = admit();
    if (suffix != null) {
      scheduler.tell(() -> Events.warn(message.get() + suffix, thrown));
    }
  }

  /**
   * Null if the warning is over the limit. Otherwise, a note of how many were skipped before it.
   */
  private @Nullable String admit() {
    long now = scheduler.now();
    guard.lock();
    try {
      if (now >= periodEnd) {
        periodEnd = now + PERIOD;
        allowed = perPeriod;
      }
      if (allowed == 0) {
        skipped++;
        return null;
      }
      allowed--;
      String note = skipped == 0 ? "" : " (" + skipped + " earlier ones were not logged.)";
      skipped = 0;
      return note;
    } finally {
      guard.unlock();
    }
  }
}
