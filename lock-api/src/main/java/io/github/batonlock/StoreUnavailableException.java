package io.github.batonlock;

import org.jspecify.annotations.Nullable;

/** A store failure that may pass, such as a timeout or a failover. */
public class StoreUnavailableException extends LockStoreException {
  private static final long serialVersionUID = 1L;

  /** A waiting call keeps trying after this failure. Neither argument may show a password. */
  public StoreUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
