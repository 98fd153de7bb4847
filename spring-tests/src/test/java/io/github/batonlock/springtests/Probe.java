package io.github.batonlock.springtests;

import static org.awaitility.Awaitility.await;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.time.Duration;
import org.awaitility.core.ConditionFactory;

/** Looks at locks, and meddles with them, as another node would. */
record Probe(Locks locks) {
  static ConditionFactory soon() {
    return await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30));
  }

  boolean isHeld(String name) {
    return locks.lock(name).holder().isPresent();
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
    soon().until(() -> !lease.isValid());
  }
}
