package io.github.batonlock.benchmarks;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One instance of a lock library, as one application would have it. */
record LockClient(
    @Nullable Locking waiting,
    @Nullable Trying trying,
    @Nullable Kinds moreKinds,
    Runnable shutDown)
    implements AutoCloseable {
  interface Locking {
    /** Waits for the lock, runs the section and releases the lock. */
    void withLock(String name, Runnable section) throws InterruptedException;
  }

  interface Trying {
    /** Runs the section under the lock if that is free, and says whether it did. */
    boolean runIfFree(String name, Runnable section);
  }

  interface PairLocking {
    void withBoth(String one, String other, Runnable section) throws InterruptedException;
  }

  /** The locks besides the exclusive one. The semaphore has {@link Use#PERMITS} permits. */
  record Kinds(Locking read, Locking write, Locking permit, PairLocking pair) {}

  LockClient(Locking waiting, @Nullable Kinds moreKinds, Runnable shutDown) {
    this(waiting, null, moreKinds, shutDown);
  }

  static Locking leases(Function<String, DistributedLock> locks) {
    return (name, section) -> {
      try (Lease lease = locks.apply(name).acquire()) {
        section.run();
      }
    };
  }

  static Locking jdk(Function<String, Lock> locks) {
    return (name, section) -> {
      Lock lock = locks.apply(name);
      lock.lock();
      try {
        section.run();
      } finally {
        lock.unlock();
      }
    };
  }

  Locking locking() {
    return Objects.requireNonNull(waiting, "This library cannot wait for a lock.");
  }

  boolean runIfFree(String name, Runnable section) {
    return Objects.requireNonNull(trying, "This contender only waits.").runIfFree(name, section);
  }

  Kinds kinds() {
    return Objects.requireNonNull(moreKinds, "This library has only exclusive locks.");
  }

  @Override
  public void close() {
    shutDown.run();
  }
}
