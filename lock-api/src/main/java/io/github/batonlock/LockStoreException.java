package io.github.batonlock;

import org.jspecify.annotations.Nullable;

/** The store failed. Nothing is known about who holds the lock, and perhaps nobody does. */
public class LockStoreException extends LockException {
  private static final long serialVersionUID = 1L;

  /** A failure that ends a wait at once. Neither argument may show a password. */
  public LockStoreException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
