package io.github.batonlock.inmemory.internal.fake;

import io.github.batonlock.internal.time.AlarmClock;
import io.github.batonlock.internal.time.Scheduler;
import java.time.Duration;

/** Runs the engines of all nodes of one fleet, on time that flows by itself and can jump. */
public final class FakeScheduler implements Scheduler {
  private final FakeClock clock = new FakeClock();
  private final AlarmClock alarms = new AlarmClock(clock::now);
  private final ThreadCoordinator threads = new ThreadCoordinator(clock);

  public FakeScheduler() {
    alarms.start("fake-timer", Duration.ofSeconds(10).toNanos(), this::ringBetweenCalls);
  }

  /** See {@link ThreadCoordinator#call}. */
  public void call(Runnable change) {
    try {
      threads.call(change);
    } finally {
      alarms.wake(); // The timer's sleep was measured on the old time.
    }
  }

  /** See {@link ThreadCoordinator#settle}. */
  public void settle() {
    threads.settle();
  }

  /**
   * Moves time forward from one alarm to the next, and waits for the effects of each. Use it only
   * within {@link #call}.
   */
  public void jump(long nanos) {
    long left = nanos;
    do {
      left -= threads.step(alarms::next, left);
      alarms.ringDue();
    } while (left > 0);
    threads.settle();
  }

  public void stop() {
    alarms.stop();
  }

  @Override
  public long now() {
    return clock.now();
  }

  @Override
  public Alarm alarm(Runnable action) {
    return alarms.alarm(action);
  }

  // The fake's store never blocks, so its jobs need no thread, and a jump cannot overtake them.

  @Override
  public void renew(Runnable job) {
    job.run();
  }

  @Override
  public void release(Runnable job) {
    job.run();
  }

  @Override
  public void tell(Runnable job) {
    threads.tell(job);
  }

  @Override
  public void beginAcquiring() {
    threads.beginAcquiring();
  }

  @Override
  public void endAcquiring() {
    threads.endAcquiring();
  }

  /**
   * {@link WaitingThreads} wakes a waiter at every change, so polling would only slow a long jump
   * down.
   */
  @Override
  public long nextTry(long planned) {
    return Long.MAX_VALUE;
  }

  @Override
  public void park(long until) {
    if (!threads.isAcquiring()) {
      // Only a closing node parks here, to wait for its pending releases. Jump over that wait.
      call(() -> jump(Math.max(0, until - now())));
      return;
    }
    Thread thread = Thread.currentThread();
    Alarm timeout = alarms.alarm(() -> threads.unpark(thread));
    timeout.set(until);
    threads.park();
    timeout.cancel();
  }

  @Override
  public void unpark(Thread thread) {
    threads.unpark(thread);
  }

  /** One node is done; the others go on. */
  @Override
  public void close() {}

  private void ringBetweenCalls() {
    // Counts as an acquisition, so that time cannot jump in the middle of a renewal.
    threads.beginAcquiring();
    try {
      alarms.ringDue();
    } finally {
      threads.endAcquiring();
    }
  }
}
