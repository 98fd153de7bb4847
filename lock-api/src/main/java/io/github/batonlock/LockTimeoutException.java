package io.github.batonlock;

/** Someone else held the lock for the whole wait. The store was working. */
public final class LockTimeoutException extends LockException {
  private static final long serialVersionUID = 1L;

  /** The message should name the lock and the wait. */
  public LockTimeoutException(String message) {
    super(message, null);
  }
}
