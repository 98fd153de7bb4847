package io.github.batonlock.benchmarks;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One instance of a lock library, as one application would have it. */
record LockClient(Locking locking, @Nullable Kinds moreKinds, Runnable shutDown)
    implements AutoCloseable {
  interface Locking {
    /** Waits for the lock, runs the section and releases the lock. */
    void withLock(String name, Runnable section) throws InterruptedException;
  }

  interface PairLocking {
    void withBoth(String one, String other, Runnable section) throws InterruptedException;
  }

  /** What only Baton and Redisson have. The semaphore has {@link Use#PERMITS} permits. */
  record Kinds(Locking read, Locking write, Locking permit, PairLocking pair) {}

  Kinds kinds() {
    return Objects.requireNonNull(moreKinds, "This library has only exclusive locks.");
  }

  @Override
  public void close() {
    shutDown.run();
  }
}
