package io.github.batonlock.inmemory.internal.fake;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Runs the engines' jobs one at a time, on whichever thread asks. The fake's store never blocks, so
 * they need no thread of their own.
 *
 * <p>A <em>step</em> is a job and all the jobs that follow from it. Between steps the engines are
 * quiet, and only then does time jump. No code of the user's runs in a step.
 */
final class Steps {
  private final ReentrantLock lock = new ReentrantLock();
  private final Queue<Runnable> jobs = new ArrayDeque<>();

  boolean isInStep() {
    return lock.isHeldByCurrentThread();
  }

  /** Runs the job as a step. Within a step, it runs after the jobs that were given before it. */
  void run(Runnable job) {
    if (isInStep()) {
      jobs.add(job);
      return;
    }
    get(
        () -> {
          job.run();
          return true;
        });
  }

  /** Runs the job as a step of its own, and returns its result. */
  <T> T get(Supplier<T> job) {
    lock.lock();
    try {
      T result = job.get();
      while (!jobs.isEmpty()) {
        jobs.remove().run();
      }
      return result;
    } finally {
      lock.unlock();
    }
  }
}
