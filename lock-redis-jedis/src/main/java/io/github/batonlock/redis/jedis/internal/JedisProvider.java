package io.github.batonlock.redis.jedis.internal;

import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.lock.RedisProvider;
import io.github.batonlock.redis.internal.lock.RedisStores;
import io.github.batonlock.spi.LockStore;
import java.util.Objects;
import redis.clients.jedis.UnifiedJedis;

/** The provider named "jedis". */
public final class JedisProvider implements RedisProvider {
  /** Fails where Jedis is missing, so that discovery passes over this provider. */
  public JedisProvider() {
    Objects.requireNonNull(UnifiedJedis.class);
  }

  @Override
  public String name() {
    return "jedis";
  }

  @Override
  public LockStore open(RedisSettings settings) {
    return RedisStores.open(
        settings,
        DedicatedConnections.transport(settings, settings.credentials(), settings.database()),
        DedicatedConnections.transport(settings, settings.sentinelCredentials(), 0));
  }
}
