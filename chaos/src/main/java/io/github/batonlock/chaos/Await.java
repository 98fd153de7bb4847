package io.github.batonlock.chaos;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Bounded waits. */
final class Await {
  static final Duration LIMIT = Duration.ofSeconds(60);

  private static final Duration PAUSE = Duration.ofMillis(25);

  private Await() {}

  static void until(String what, BooleanSupplier condition) {
    atMost(LIMIT, condition);
    if (!condition.getAsBoolean()) {
      throw new IllegalStateException("Waited " + LIMIT.toSeconds() + " s in vain until " + what);
    }
  }

  /** Returns when the condition holds or the time is up, and leaves the judging to the checker. */
  static void atMost(Duration limit, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean() && System.nanoTime() - start < limit.toNanos()) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
