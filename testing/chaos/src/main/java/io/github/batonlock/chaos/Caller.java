package io.github.batonlock.chaos;

import io.github.batonlock.Lease;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** How a worker's threads ask for their locks. */
interface Caller extends AutoCloseable {
  /** One lock of a turn, and its limit of holders. No two in a JVM have the same number. */
  record Part(Name name, int limit, Lease lease, long number) {
    private static final AtomicLong LAST_NUMBER = new AtomicLong();

    Part(Name name, int limit, Lease lease) {
      this(name, limit, lease, LAST_NUMBER.incrementAndGet());
    }
  }

  /** What one call got. The way says how it asked, for the report. */
  record Turn(String way, List<Part> parts, BooleanSupplier release) {}

  List<Name> names();

  /** Empty if the caller gave up, or the store was down. */
  Optional<Turn> ask(Name name, Random random) throws InterruptedException;

  @Override
  default void close() {}
}
