package io.github.batonlock.internal.time;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** The real clock and a few daemon threads, of which only the timer exists before it is needed. */
public final class ThreadScheduler implements Scheduler {
  private static final int LISTENER_THREADS = 4;
  private static final int MAX_LISTENER_THREADS = 1024;
  private static final long STALL = MILLISECONDS.toNanos(5);

  private final long origin = System.nanoTime();
  private final AlarmClock alarms = new AlarmClock(this::now);
  private final ThreadPoolExecutor renewers = Threads.pool("renew", 4);
  private final ThreadPoolExecutor releasers = Threads.pool("release", 4);
  private final ThreadPoolExecutor listeners = Threads.pool("listener", LISTENER_THREADS);
  private final Alarm stallCheck = alarms.alarm(this::growIfStalled);
  private final AtomicBoolean checking = new AtomicBoolean();
  private long toldAtLastCheck;

  public ThreadScheduler(long napNanos) {
    alarms.start("timer", napNanos, alarms::ringDue);
  }

  @Override
  public long now() {
    return System.nanoTime() - origin;
  }

  @Override
  public Alarm alarm(Runnable action) {
    return alarms.alarm(action);
  }

  @Override
  public void renew(Runnable job) {
    renewers.execute(job);
  }

  @Override
  public void release(Runnable job) {
    releasers.execute(job);
  }

  @Override
  public void tell(Runnable job) {
    listeners.execute(job);
    checkSoon();
  }

  @Override
  public void park(long until) {
    LockSupport.parkNanos(this, until - now());
  }

  @Override
  public void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }

  @Override
  public void close() {
    alarms.stop();
    renewers.shutdown();
    releasers.shutdown();
    // The stall check has stopped, so give each queued listener a thread now: others may block.
    resizeListeners(listeners.getPoolSize() + listeners.getQueue().size());
    listeners.shutdown();
  }

  private void checkSoon() {
    if (!listeners.getQueue().isEmpty() && checking.compareAndSet(false, true)) {
      stallCheck.set(now() + STALL);
    }
  }

  /** Adds threads only while listeners block, so that a burst of quick ones costs none. */
  private void growIfStalled() {
    long told = listeners.getCompletedTaskCount();
    int busy = listeners.getActiveCount();
    if (listeners.getQueue().isEmpty()) {
      resizeListeners(busy + 1);
    } else if (told - toldAtLastCheck <= busy) {
      resizeListeners(busy * 2);
    }
    toldAtLastCheck = told;
    checking.set(false);
    checkSoon();
  }

  private void resizeListeners(int threads) {
    listeners.setCorePoolSize(Math.max(LISTENER_THREADS, Math.min(threads, MAX_LISTENER_THREADS)));
  }
}
