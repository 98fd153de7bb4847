package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;

/** The engine's view of what a store throws. */
final class Failures {
  private Failures() {}

  static LockStoreException of(Throwable thrown) {
    return thrown instanceof LockStoreException failure
        ? failure
        : new LockStoreException("The lock store failed: " + thrown, thrown);
  }

  /** Whether trying again may help. */
  static boolean mayPass(LockStoreException failure) {
    return failure instanceof StoreUnavailableException;
  }

  /** Callers add suppressed exceptions to what they catch, so no two may get the same instance. */
  static LockStoreException copyOf(LockStoreException failure) {
    String message = String.valueOf(failure.getMessage());
    return mayPass(failure)
        ? new StoreUnavailableException(message, failure)
        : new LockStoreException(message, failure);
  }
}
