package io.github.batonlock.internal.time;

import java.lang.System.Logger.Level;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Any number of alarms on one thread.
 *
 * <p>A {@code ScheduledExecutorService} wakes its thread whenever a new task is the earliest. With
 * one lease at a time, that is on every acquire. This class wakes its thread only if the new alarm
 * is due before the thread would wake up anyway. If that alarm is then cancelled, the thread still
 * wakes up at its time, so later alarms need not wake it.
 */
public final class AlarmClock {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");

  private final LongSupplier clock;
  private final ReentrantLock guard = new ReentrantLock();
  private final TreeSet<Entry> entries = new TreeSet<>();
  private long sequence;

  /** When the thread will look at the alarms again; in the past while it is doing so. */
  private long asleepUntil = Long.MIN_VALUE;

  private volatile @Nullable Thread thread;
  private volatile boolean stopped;

  /** A clock whose alarms ring only through {@link #ringDue} until it is started. */
  public AlarmClock(LongSupplier clock) {
    this.clock = clock;
  }

  /**
   * Starts the thread. It calls {@code onDue}, which must call {@link #ringDue}, and never sleeps
   * longer than {@code napNanos}: alarms set at least that far ahead never have to wake it.
   */
  public void start(String threadName, long napNanos, Runnable onDue) {
    Thread started = Threads.daemon(threadName, () -> run(napNanos, onDue));
    thread = started;
    started.start();
  }

  /** An alarm that is not set yet. */
  public Scheduler.Alarm alarm(Runnable action) {
    return new Entry(action);
  }

  /** The time of the next alarm, or {@link Long#MAX_VALUE}. */
  public long next() {
    guard.lock();
    try {
      return entries.isEmpty() ? Long.MAX_VALUE : entries.first().time;
    } finally {
      guard.unlock();
    }
  }

  /** Runs the actions of all due alarms on the calling thread. */
  public void ringDue() {
    for (Entry due = takeDue(); due != null; due = takeDue()) {
      try {
        due.action.run();
      } catch (RuntimeException | Error e) {
        LOG.log(Level.ERROR, "An alarm failed; the others go on.", e);
      }
    }
  }

  /** Makes the thread look at the time again, as it must after a jump. */
  public void wake() {
    LockSupport.unpark(thread);
  }

  /** Ends the thread. */
  public void stop() {
    stopped = true;
    wake();
  }

  private void run(long napNanos, Runnable onDue) {
    while (!stopped) {
      onDue.run();
      long until = fallAsleep(napNanos);
      Thread.interrupted(); // A stray interrupt would turn the park into a spin.
      if (!stopped) {
        LockSupport.parkNanos(this, until - clock.getAsLong());
      }
    }
  }

  private long fallAsleep(long napNanos) {
    guard.lock();
    try {
      long now = clock.getAsLong();
      asleepUntil = Math.min(next(), asleepUntil > now ? asleepUntil : now + napNanos);
      return asleepUntil;
    } finally {
      guard.unlock();
    }
  }

  private @Nullable Entry takeDue() {
    guard.lock();
    try {
      if (next() > clock.getAsLong()) {
        return null;
      }
      Entry due = entries.first();
      due.cancel();
      return due;
    } finally {
      guard.unlock();
    }
  }

  private final class Entry implements Scheduler.Alarm, Comparable<Entry> {
    final Runnable action;
    long time;
    long order;
    boolean isSet;

    Entry(Runnable action) {
      this.action = action;
    }

    @Override
    public void set(long newTime) {
      guard.lock();
      try {
        cancel();
        time = newTime;
        order = sequence++;
        isSet = entries.add(this);
        if (newTime >= asleepUntil) {
          return;
        }
        asleepUntil = newTime;
      } finally {
        guard.unlock();
      }
      wake();
    }

    @Override
    public void cancel() {
      guard.lock();
      try {
        if (isSet) {
          entries.remove(this);
          isSet = false;
        }
      } finally {
        guard.unlock();
      }
    }

    @Override
    public int compareTo(Entry other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }
}
