package io.github.batonlock.examples.sql;

import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;

/** Serves URLs such as {@code jdbc:h2:tcp://db:9092/locks;USER=app;PASSWORD=secret}. */
public final class H2Provider implements LockProvider {
  @Override
  public String name() {
    return "h2";
  }

  @Override
  public boolean supports(String url) {
    return url.startsWith("jdbc:h2:");
  }

  @Override
  public LockStore open(StoreConfig config) {
    return new H2Store(
        config.url().orElseThrow(() -> new IllegalArgumentException("H2 has no default URL.")));
  }
}
