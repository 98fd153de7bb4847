package io.github.batonlock.examples.manual;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockedTask;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.time.LocalDate;
import java.util.SortedSet;
import java.util.TreeSet;

/** The manual's recipes. */
final class Recipes {
  private Recipes() {}

  static boolean oncePerDay(Locks locks, LocalDate day, Runnable job) {
    DistributedLock lock = locks.lock("daily-report:" + day).holdAtLeast(Duration.ofDays(2));
    return lock.runIfFree(lease -> job.run());
  }

  static void withAll(Locks locks, SortedSet<String> names, Runnable work)
      throws InterruptedException {
    if (names.isEmpty()) {
      work.run();
      return;
    }
    SortedSet<String> rest = new TreeSet<>(names);
    rest.remove(names.first());
    try (Lease lease = locks.lock(names.first()).acquire(Duration.ofSeconds(5))) {
      withAll(locks, rest, work);
    }
  }

  static void lead(Locks locks, LockedTask<InterruptedException> step) throws InterruptedException {
    DistributedLock leadership = locks.lock("leader").withLease(Duration.ofSeconds(10));
    while (true) {
      try (Lease lease = leadership.acquire()) {
        while (lease.isValid()) {
          step.run(lease);
        }
      } catch (LeaseLostException deposed) {
        // Another node may lead now. Join the queue again.
      }
    }
  }
}
