package io.github.batonlock.inmemory;

import io.github.batonlock.tck.LockProviderTck;
import java.time.Duration;

class MemoryTckTest extends LockProviderTck {
  @Override
  protected String url() {
    return "memory:tck";
  }

  @Override
  protected Duration expirySlack() {
    return Duration.ZERO;
  }
}
