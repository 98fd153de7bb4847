package com.example.plain;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.time.Duration;

/** Takes a lock on the backend that {@code BATON_URL} and {@code BATON_PROVIDER} name. */
public final class Main {
  private Main() {}

  /** Fails unless the lock excludes a second holder, and is free again after its release. */
  public static void main(String[] args) throws InterruptedException {
    try (Locks locks = Locks.open()) {
      DistributedLock lock = locks.lock("install-check");
      try (Lease lease = lock.acquire(Duration.ofSeconds(10))) {
        if (lock.tryAcquire().isPresent()) {
          throw new AssertionError("Two holders");
        }
      }
      if (!lock.runIfFree(lease -> System.out.println("ok: " + lease))) {
        throw new AssertionError("Not released");
      }
    }
  }
}
