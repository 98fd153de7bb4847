package io.github.batonlock.redis.tck;

import io.github.batonlock.tck.LockProviderTck;
import java.time.Duration;

/** The kit at its strictest: Redis lapses on the millisecond, and a call gives up after 2 s. */
abstract class RedisTck extends LockProviderTck {
  @Override
  protected Duration expirySlack() {
    return Duration.ZERO;
  }

  @Override
  protected Duration callTimeout() {
    return Duration.ofSeconds(2);
  }
}
