package io.github.batonlock.inmemory;

import io.github.batonlock.internal.time.AlarmClock;
import io.github.batonlock.internal.time.Scheduler;
import java.time.Duration;

/** Runs the engines of all nodes of one fleet, on time that flows by itself and can jump. */
final class FakeScheduler implements Scheduler {
  private final FakeClock clock = new FakeClock();
  private final AlarmClock alarms = new AlarmClock(clock::now);
  private final Stage stage = new Stage(clock);

  FakeScheduler() {
    alarms.start("fake-timer", Duration.ofSeconds(10).toNanos(), this::ringBetweenCalls);
  }

  /** See {@link Stage#call}. */
  void call(Runnable change) {
    try {
      stage.call(change);
    } finally {
      alarms.wake(); // The timer's sleep was measured on the old time.
    }
  }

  /** See {@link Stage#settle}. */
  void settle() {
    stage.settle();
  }

  /** Within a call: goes from alarm to alarm, and lets each have all its effects. */
  void jump(long nanos) {
    long left = nanos;
    do {
      left -= stage.step(alarms::next, left);
      alarms.ringDue();
    } while (left > 0);
    stage.settle();
  }

  void stop() {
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
    stage.tell(job);
  }

  @Override
  public void beginAcquiring() {
    stage.beginAcquiring();
  }

  @Override
  public void endAcquiring() {
    stage.endAcquiring();
  }

  /** {@link Waits} wakes a waiter at every change, so polling would only slow a long jump down. */
  @Override
  public long nextTry(long planned) {
    return Long.MAX_VALUE;
  }

  @Override
  public void park(long until) {
    if (!stage.isAcquiring()) {
      // A closing node is giving its pending releases time, which no test wants to sit through.
      call(() -> jump(Math.max(0, until - now())));
      return;
    }
    Thread thread = Thread.currentThread();
    Alarm timeout = alarms.alarm(() -> stage.unpark(thread));
    timeout.set(until);
    stage.park();
    timeout.cancel();
  }

  @Override
  public void unpark(Thread thread) {
    stage.unpark(thread);
  }

  /** One node is done; the others go on. */
  @Override
  public void close() {}

  private void ringBetweenCalls() {
    stage.beginAcquiring(); // Like an acquisition, a renewal must not have time jump under it.
    try {
      alarms.ringDue();
    } finally {
      stage.endAcquiring();
    }
  }
}
