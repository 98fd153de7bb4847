package io.github.batonlock.spi;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A store's answer to an acquire: granted with a fencing token, or busy. */
public final class Attempt {
  private static final Attempt BUSY = new Attempt(false, 0, null, null);

  private final boolean granted;
  private final long fencingToken;
  private final @Nullable Duration remaining;
  private final @Nullable String holder;

  private Attempt(
      boolean granted, long fencingToken, @Nullable Duration remaining, @Nullable String holder) {
    this.granted = granted;
    this.fencingToken = fencingToken;
    this.remaining = remaining;
    this.holder = holder;
  }

  /** The owner holds the lock now. */
  public static Attempt granted(long fencingToken) {
    return new Attempt(true, fencingToken, null, null);
  }

  /** Someone else holds the lock. */
  public static Attempt busy() {
    return BUSY;
  }

  /** Someone else holds the lock for this much longer, unless renewed. Waiters time a try by it. */
  public static Attempt busy(Duration remaining) {
    return new Attempt(false, 0, Objects.requireNonNull(remaining, "remaining"), null);
  }

  /**
   * The same busy answer, with the owner id of a holder, for a timeout's message. It is for a store
   * that knows it anyway, and is not worth another request.
   */
  public Attempt heldBy(String owner) {
    if (granted) {
      throw new IllegalStateException("Only a busy attempt names another holder.");
    }
    return new Attempt(false, 0, remaining, Objects.requireNonNull(owner, "owner"));
  }

  /** Whether the owner got the lock. */
  public boolean isGranted() {
    return granted;
  }

  /** The grant's token. Throws {@link IllegalStateException} if the attempt was busy. */
  public long fencingToken() {
    if (!granted) {
      throw new IllegalStateException("A busy attempt has no fencing token. Check isGranted().");
    }
    return fencingToken;
  }

  /** The other holder's remaining time, if the attempt was busy and the store told it. */
  public Optional<Duration> remaining() {
    return Optional.ofNullable(remaining);
  }

  /** The other holder's owner id, if the attempt was busy and the store told it. */
  public Optional<String> holder() {
    return Optional.ofNullable(holder);
  }

  @Override
  public String toString() {
    if (granted) {
      return "granted with token " + fencingToken;
    }
    return remaining == null ? "busy" : "busy for " + remaining;
  }
}
