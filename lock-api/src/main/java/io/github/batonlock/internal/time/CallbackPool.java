package io.github.batonlock.internal.time;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.System.Logger.Level;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/**
 * Runs the user's code. It adds threads only while that code blocks, so a burst of quick jobs costs
 * none.
 */
final class CallbackPool {
  private static final int THREADS = 4;
  private static final int MAX_THREADS = 1024;

  /** How often a pool with a backlog checks whether its threads are blocked. */
  static final long CHECK_EVERY = MILLISECONDS.toNanos(5);

  private final ThreadPoolExecutor threads;
  private final LongSupplier clock;
  private final Scheduler.Alarm check;
  private final AtomicBoolean checking = new AtomicBoolean();
  private final String name;
  private long doneAtLastCheck;
  private boolean warned;

  CallbackPool(String name, AlarmClock alarms, LongSupplier clock) {
    this.name = name;
    this.threads = Threads.pool(name, THREADS);
    this.clock = clock;
    this.check = alarms.alarm(this::growIfStalled);
  }

  void execute(Runnable job) {
    threads.execute(job);
    checkSoon();
  }

  boolean hasBacklog() {
    return !threads.getQueue().isEmpty();
  }

  /** The threads end when the backlog is done. */
  void shutdown() {
    threads.shutdown();
  }

  private void checkSoon() {
    if (hasBacklog() && checking.compareAndSet(false, true)) {
      check.set(clock.getAsLong() + CHECK_EVERY);
    }
  }

  private void growIfStalled() {
    long done = threads.getCompletedTaskCount();
    int busy = threads.getActiveCount();
    if (!hasBacklog()) {
      resize(busy + 1);
    } else if (done - doneAtLastCheck <= busy) {
      resize(busy * 2);
      warnOnceIfAllAreBlocked(busy);
    }
    doneAtLastCheck = done;
    checking.set(false);
    checkSoon();
  }

  private void warnOnceIfAllAreBlocked(int busy) {
    if (busy >= MAX_THREADS && !warned) {
      warned = true;
      System.getLogger("io.github.batonlock")
          .log(
              Level.WARNING,
              "All 1,024 baton-"
                  + name
                  + " threads are blocked in the application's callbacks, and more are waiting.");
    }
  }

  private void resize(int size) {
    threads.setCorePoolSize(Math.max(THREADS, Math.min(size, MAX_THREADS)));
  }
}
