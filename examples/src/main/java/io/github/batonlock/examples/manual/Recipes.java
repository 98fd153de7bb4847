package io.github.batonlock.examples.manual;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.time.LocalDate;

/** The manual's recipes. */
final class Recipes {
  private Recipes() {}

  static boolean oncePerDay(Locks locks, LocalDate day, Runnable job) {
    DistributedLock lock = locks.lock("daily-report:" + day).holdAtLeast(Duration.ofDays(2));
    return lock.runIfFree(lease -> job.run());
  }

  static boolean atMostTenAMinute(Locks locks, Runnable call) {
    DistributedLock lock =
        locks.lock("partner-api").sharedBy(10).holdAtLeast(Duration.ofMinutes(1));
    return lock.runIfFree(lease -> call.run());
  }
}
