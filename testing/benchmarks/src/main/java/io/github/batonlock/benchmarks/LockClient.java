package io.github.batonlock.benchmarks;

/** One instance of a lock library, as one application would have it. */
record LockClient(Locking locking, Runnable shutDown) implements AutoCloseable {
  interface Locking {
    /** Waits for the lock, runs the section and releases the lock. */
    void withLock(String name, Runnable section) throws InterruptedException;
  }

  @Override
  public void close() {
    shutDown.run();
  }
}
