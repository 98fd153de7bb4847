package io.github.batonlock.cli;

import io.github.batonlock.internal.Printable;

/** The user's command could not be started. */
final class CannotRunException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;

  CannotRunException(int status, String program, String why) {
    super("Cannot run '" + Printable.of(program) + "': " + why + ".");
    this.status = status;
  }

  int status() {
    return status;
  }
}
