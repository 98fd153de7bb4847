package io.github.batonlock.internal;

import java.time.Duration;

/** The ability to tell the engine what it needs to queue requests well. Does no I/O. */
public interface Servers {
  /**
   * A value that is equal for the names on one server, as far as that is known now. Requests for
   * different servers do not wait for each other.
   */
  Object serverOf(String name);

  /** The longest that one request takes. */
  Duration timeout();

  /**
   * How many asks the store sends at once. More would wait inside it, where the engine can neither
   * drop those whose callers have gone nor let the newest go first.
   */
  default int asksAtOnce() {
    return Integer.MAX_VALUE;
  }
}
