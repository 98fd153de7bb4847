package io.github.batonlock;

import org.jspecify.annotations.Nullable;

/**
 * The parent of the three ways a lock can let you down: it stayed {@linkplain LockTimeoutException
 * busy}, its {@linkplain LockStoreException store failed}, or its {@linkplain LeaseLostException
 * lease ended early}.
 */
public abstract class LockException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  LockException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
