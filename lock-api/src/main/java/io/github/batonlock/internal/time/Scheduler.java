package io.github.batonlock.internal.time;

import java.util.concurrent.ThreadLocalRandom;

/**
 * The engine's only source of time, threads and random numbers. If a store offers a scheduler as an
 * ability, the engine runs on that one. This is how the fake moves time and the simulation orders
 * events.
 *
 * <p>A scheduler may run a renewal or a request before it returns. So the engine holds none of its
 * mutexes when it hands one over.
 */
public interface Scheduler {
  /** Monotonic nanoseconds since an origin in the recent past, so that sums do not overflow. */
  long now();

  /** An alarm that is not set yet. Its action does not block. */
  Alarm alarm(Runnable action);

  /** Runs a job that renews leases and may block on the store. */
  void renew(Runnable job);

  /**
   * Runs a job that sends other requests and may block on the store. It waits for no other job, so
   * the caller has to limit how many run at once.
   */
  void request(Runnable job);

  /**
   * Whether the calling thread may block on the store itself, instead of using {@link #request}.
   */
  boolean callerMayRequest();

  /** Runs, later, a job that calls a listener and may block for ever. It delays no other. */
  void tell(Runnable job);

  /** Like {@link #tell}, for a job that completes a future and so runs the user's stages. */
  void complete(Runnable job);

  /**
   * Like {@link #complete}, for the future of a release or a confirmation. It does not wait behind
   * the stages of acquisitions, which may be blocked on it.
   */
  default void completeForHolder(Runnable job) {
    complete(job);
  }

  /** Runs a leader's task on a new thread, which may be interrupted and is not used again. */
  default void startThread(String name, Runnable task) {
    Threads.daemon(name, task).start();
  }

  /** A signal for the calling thread to wait on. */
  Signal signal();

  /** Blocks for that many nanoseconds. It may return sooner. */
  void sleep(long nanos);

  /** A number from 0 up to but excluding the bound, for jitter. */
  default long random(long bound) {
    return ThreadLocalRandom.current().nextLong(bound);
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

  /** Tells one thread, once, that it may go on. */
  interface Signal {
    /** Does not block. */
    void raise();

    /**
     * Blocks until the signal is raised, and returns true. Returns false if the thread is
     * interrupted before that. It leaves the interrupt flag as it is.
     */
    boolean await();

    /** Blocks until the signal is raised, and keeps any interrupt for later. */
    default void awaitUninterruptibly() {
      boolean interrupted = false;
      while (!await()) {
        interrupted |= Thread.interrupted();
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
