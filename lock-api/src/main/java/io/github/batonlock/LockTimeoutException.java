package io.github.batonlock;

import java.util.Objects;

/**
 * Someone else held the lock for the whole wait. The store was working. The message names the
 * holder if the store's refusal did.
 */
public final class LockTimeoutException extends LockException {
  private static final long serialVersionUID = 1L;

  /** The lock's name. */
  private final String name;

  /** For a lock whose {@link #name} is not known. */
  public LockTimeoutException(String message) {
    this("", message);
  }

  /** The message should name the lock and the wait. */
  public LockTimeoutException(String name, String message) {
    super(message, null);
    this.name = Objects.requireNonNull(name, "name");
  }

  /** The name of the lock that was busy. For a {@link LockGroup}, that is one of its members. */
  public String name() {
    return Objects.requireNonNullElse(name, ""); // 0.1.0 serialized no name.
  }
}
