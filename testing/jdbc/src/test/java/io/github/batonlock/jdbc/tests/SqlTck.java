package io.github.batonlock.jdbc.tests;

import io.github.batonlock.tck.LockProviderTck;
import java.time.Duration;

/** The kit at its strictest: a row lapses on the microsecond. */
abstract class SqlTck extends LockProviderTck {
  static final Duration TIMEOUT = Duration.ofSeconds(2);
  static final String OPTIONS = "&timeout=" + TIMEOUT;

  @Override
  protected Duration expirySlack() {
    return Duration.ZERO;
  }

  @Override
  protected Duration callTimeout() {
    return TIMEOUT;
  }
}
