package io.github.batonlock.inmemory.internal.fake;

import io.github.batonlock.internal.time.AlarmClock;
import io.github.batonlock.internal.time.Scheduler;
import java.time.Duration;
import java.util.function.Supplier;

/** Runs the engines of all nodes of one fleet, on time that flows by itself and can jump. */
public final class FakeScheduler implements Scheduler {
  private final FakeClock clock = new FakeClock();
  private final AlarmClock alarms = new AlarmClock(clock::now);
  private final FleetCalls calls = new FleetCalls(clock);
  private final Steps steps = new Steps();

  public FakeScheduler() {
    alarms.start("fake-timer", Duration.ofSeconds(10).toNanos(), () -> request(alarms::ringDue));
  }

  /** See {@link FleetCalls#call}. */
  public void call(Runnable change) {
    try {
      calls.call(change);
    } finally {
      alarms.wake(); // The timer's sleep was measured on the old time.
    }
  }

  /** See {@link FleetCalls#settle}. */
  public void settle() {
    calls.settle();
  }

  /** See {@link Steps#run}. */
  public void step(Runnable job) {
    steps.run(job);
  }

  /** Looks at the engines while they are quiet. */
  <T> T betweenSteps(Supplier<T> look) {
    return steps.get(look);
  }

  /**
   * Moves time forward from one alarm to the next, and waits for the effects of each. Use it only
   * within {@link #call}.
   */
  public void jump(long nanos) {
    long left = nanos;
    do {
      long limit = left;
      left -= steps.get(() -> moveToNextAlarm(limit));
      calls.settle();
    } while (left > 0 || alarms.next() <= now());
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

  @Override
  public void renew(Runnable job) {
    request(job);
  }

  @Override
  public void request(Runnable job) {
    if (steps.isInStep()) {
      steps.run(job);
    } else {
      calls.betweenCalls(() -> steps.run(job));
    }
  }

  /** No, because each request has to be part of a step. */
  @Override
  public boolean callerMayRequest() {
    return false;
  }

  @Override
  public void tell(Runnable job) {
    calls.start(job);
  }

  @Override
  public void complete(Runnable job) {
    calls.start(job);
  }

  @Override
  public Signal signal() {
    return new FakeSignal(calls);
  }

  /** Only a closing node sleeps, to wait for its pending releases. The fleet jumps over that. */
  @Override
  public void sleep(long nanos) {
    call(() -> jump(nanos));
  }

  /** One node is done; the others go on. */
  @Override
  public void close() {}

  private long moveToNextAlarm(long limit) {
    long step = Math.max(0, Math.min(limit, alarms.next() - now()));
    clock.add(step);
    alarms.ringDue();
    return step;
  }
}
