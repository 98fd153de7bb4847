package io.github.batonlock.servers;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A bounded wait for servers to reach a state. */
final class Wait {
  private static final Duration LIMIT = Duration.ofSeconds(60);

  private Wait() {}

  /** Polls until the condition holds. A server that is down or refuses counts as "not yet". */
  static void until(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    RuntimeException lastFailure = null;
    for (long pause = 2; System.nanoTime() - start < LIMIT.toNanos(); pause *= 2) {
      try {
        if (condition.getAsBoolean()) {
          return;
        }
      } catch (UncheckedIOException | Admin.ErrorReply e) {
        lastFailure = e;
      }
      pause = Math.min(pause, 50);
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted while waiting until " + what, e);
      }
    }
    throw new IllegalStateException(
        "Waited " + LIMIT.toSeconds() + " s in vain until " + what, lastFailure);
  }
}
