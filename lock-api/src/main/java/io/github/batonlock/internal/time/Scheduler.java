package io.github.batonlock.internal.time;

import java.util.concurrent.ThreadLocalRandom;

/**
 * The engine's only source of time, threads and random numbers. If a store offers a scheduler as an
 * ability, the engine runs on that one. This is how the fake moves time and the simulation orders
 * events.
 */
public interface Scheduler {
  /** Monotonic nanoseconds since an origin in the recent past, so that sums do not overflow. */
  long now();

  /** An alarm that is not set yet. Its action does not block. */
  Alarm alarm(Runnable action);

  /** Runs, later, a job that renews leases and may block on the store. */
  void renew(Runnable job);

  /** Runs, later, a job that releases a lock and may block on the store. It delays no renewal. */
  void release(Runnable job);

  /** Runs, later, a job that calls the user's code and may block for ever. It delays no other. */
  void tell(Runnable job);

  /** Blocks until the time, an unpark or an interrupt, or for no reason. */
  void park(long until);

  /** Ends the thread's current or next {@link #park}. */
  void unpark(Thread thread);

  /** A number from 0 up to but excluding the bound, for jitter. */
  default long random(long bound) {
    return ThreadLocalRandom.current().nextLong(bound);
  }

  /** The calling thread starts an acquisition. A scheduler that moves time may block it here. */
  default void beginAcquiring() {}

  /** The calling thread has its lease, or has given up. The scheduler may block it here too. */
  default void endAcquiring() {}

  /**
   * The time at which a waiter asks again, unless it is woken first. A scheduler may return a later
   * time than planned only if its store wakes waiters at every change.
   */
  default long nextTry(long planned) {
    return planned;
  }

  /** Called once, when the engine has no more use for its alarms. Jobs given to it still run. */
  void close();

  /** Runs an action once each time that it is set. Neither method blocks or runs the action. */
  interface Alarm {
    /** Replaces the time that the alarm was set to, if any. */
    void set(long time);

    /** Unsets the alarm. One that has begun to ring still runs its action. */
    void cancel();
  }
}
