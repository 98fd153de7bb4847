package io.github.batonlock.internal.time;

import io.github.batonlock.internal.config.Limits;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;

/** The real clock and a few daemon threads, of which only the timer exists before it is needed. */
public final class ThreadScheduler implements Scheduler {
  private final long origin = System.nanoTime();
  private final AlarmClock alarms = new AlarmClock(this::now);
  private final ThreadPoolExecutor renewals = Threads.pool("renew", 4);
  private final ThreadPoolExecutor requests = Threads.growingPool("request");
  private final CallbackPool listeners = new CallbackPool("listener", alarms, this::now);
  private final CallbackPool futures = new CallbackPool("future", alarms, this::now);
  private final CallbackPool answers = new CallbackPool("answer", alarms, this::now);
  private final boolean storeIsInterruptSafe;

  public ThreadScheduler(long napNanos, boolean storeIsInterruptSafe) {
    this.storeIsInterruptSafe = storeIsInterruptSafe;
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
    renewals.execute(job);
  }

  @Override
  public void request(Runnable job) {
    requests.execute(job);
  }

  /** An interrupt of a virtual thread closes the socket that it is using, and loses the answer. */
  @Override
  public boolean callerMayRequest() {
    return storeIsInterruptSafe || !Threads.isVirtual(Thread.currentThread());
  }

  @Override
  public void tell(Runnable job) {
    listeners.execute(job);
  }

  @Override
  public void complete(Runnable job) {
    futures.execute(job);
  }

  @Override
  public void completeForHolder(Runnable job) {
    answers.execute(job);
  }

  @Override
  public Signal signal() {
    return new ParkingSignal();
  }

  @Override
  public void sleep(long nanos) {
    LockSupport.parkNanos(this, nanos);
  }

  @Override
  public void close() {
    renewals.shutdown();
    requests.shutdown();
    listeners.shutdown();
    futures.shutdown();
    answers.shutdown();
    stopTimerAfterCallbacks();
  }

  /** Callbacks that are queued behind blocked ones need the timer to add threads for them. */
  private void stopTimerAfterCallbacks() {
    if (listeners.hasBacklog() || futures.hasBacklog() || answers.hasBacklog()) {
      alarm(this::stopTimerAfterCallbacks).set(now() + CallbackPool.CHECK_EVERY);
    } else {
      alarms.stop();
    }
  }

  private static final class ParkingSignal implements Signal {
    private final Thread thread = Thread.currentThread();
    private volatile boolean raised;

    @Override
    public void raise() {
      raised = true;
      if (!thread.equals(Thread.currentThread())) {
        LockSupport.unpark(thread);
      }
    }

    @Override
    public boolean await() {
      while (!raised && !thread.isInterrupted()) {
        // Timed, so that a thread dump shows TIMED_WAITING, as for the JDK's own timed waits.
        LockSupport.parkNanos(this, Limits.LONGEST_WAIT.toNanos());
      }
      return raised;
    }
  }
}
