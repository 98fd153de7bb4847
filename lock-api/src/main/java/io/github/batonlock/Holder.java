package io.github.batonlock;

import io.github.batonlock.internal.Printable;
import io.github.batonlock.internal.engine.OwnerIds;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who held a lock at the moment that the store was asked. */
public final class Holder {
  private final String owner;
  private final @Nullable Duration remaining;

  private Holder(String owner, @Nullable Duration remaining) {
    this.owner = Objects.requireNonNull(owner, "owner");
    this.remaining = remaining;
  }

  /** For providers. {@code remaining} is null if the lock has no expiry. */
  public static Holder of(String owner, @Nullable Duration remaining) {
    return new Holder(owner, remaining);
  }

  /**
   * The owner id: {@code label/host/process/thread/time/random} if Baton took the lock, and
   * otherwise whatever the other program stored.
   */
  public String owner() {
    return owner;
  }

  /** When the holder began to ask for the lock, by its own clock; empty if it is not Baton. */
  public Optional<Instant> askedAt() {
    return OwnerIds.timeIn(owner);
  }

  /** How long the lock had left unless renewed; empty if it never lapses. */
  public Optional<Duration> remaining() {
    return Optional.ofNullable(remaining);
  }

  @Override
  public String toString() {
    return Printable.of(owner)
        + (remaining == null ? " (no expiry)" : " (" + remaining.toMillis() + " ms left)");
  }
}
