package io.github.batonlock.redis.lettuce.internal;

import io.github.batonlock.redis.internal.RedisProvider;
import io.github.batonlock.redis.internal.RedisSettings;
import io.github.batonlock.spi.LockStore;

/** The provider named "lettuce". */
public final class LettuceProvider implements RedisProvider {
  @Override
  public String name() {
    return "lettuce";
  }

  @Override
  public LockStore open(RedisSettings settings) {
    return OwnClient.open(settings);
  }
}
