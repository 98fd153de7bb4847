package io.github.batonlock.springtests;

import static io.github.batonlock.testing.Eventually.await;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;

/** Looks at locks, and meddles with them, as another node would. */
record Probe(Locks locks) {
  boolean isHeld(String name) {
    return locks.lock(name).holder().isPresent();
  }

  String owner(String name) {
    return locks.lock(name).holder().orElseThrow().owner();
  }

  Lease take(String name) {
    return locks.lock(name).tryAcquire().orElseThrow();
  }

  void free(String name) {
    DistributedLock lock = locks.lock(name);
    lock.holder().ifPresent(lock::forceRelease);
  }

  /** Takes the lock away, and returns once its holder knows. */
  void lose(Lease lease) {
    free(lease.name());
    await().until(() -> !lease.isValid());
  }
}
