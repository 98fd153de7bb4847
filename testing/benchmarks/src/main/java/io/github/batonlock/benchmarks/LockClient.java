package io.github.batonlock.benchmarks;

/** One instance of a lock library, as one application would have it. */
interface LockClient {
  /** Waits for the lock, runs the section and releases the lock. */
  void withLock(String name, Runnable section) throws InterruptedException;
}
