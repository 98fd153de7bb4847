package io.github.batonlock.cli;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;

/** The exit statuses that baton itself gives. They follow {@code sysexits.h} and the shell. */
final class ExitStatus {
  static final int OK = 0;
  static final int FAILED = 1;
  static final int USAGE = 2;
  static final int STORE_FAILED = 69;
  static final int LEASE_LOST = 74;
  static final int BUSY = 75;
  static final int NOT_RUNNABLE = 126;
  static final int NOT_FOUND = 127;

  private ExitStatus() {}

  static int ofSignal(int number) {
    return 128 + number;
  }

  static int of(Exception failure) {
    if (failure instanceof LockStoreException) {
      return STORE_FAILED;
    }
    if (failure instanceof LeaseLostException) {
      return LEASE_LOST;
    }
    if (failure instanceof CannotRunException cannotRun) {
      return cannotRun.status();
    }
    return failure instanceof IllegalArgumentException ? USAGE : FAILED;
  }
}
