package io.github.batonlock.redis.lettuce.internal;

import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.lock.RedisProvider;
import io.github.batonlock.spi.LockStore;
import io.lettuce.core.RedisClient;
import java.util.Objects;

/** The provider named "lettuce". */
public final class LettuceProvider implements RedisProvider {
  /** Fails where Lettuce is missing, so that discovery passes over this provider. */
  public LettuceProvider() {
    Objects.requireNonNull(RedisClient.class);
  }

  @Override
  public String name() {
    return "lettuce";
  }

  @Override
  public LockStore open(RedisSettings settings) {
    return DedicatedClient.open(settings);
  }
}
