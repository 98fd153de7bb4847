package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.config.RedisUrl;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;

/** What the Jedis and Lettuce providers share: both serve Redis URLs. */
public interface RedisProvider extends LockProvider {
  /** Opens a store with connections of its own. */
  LockStore open(RedisSettings settings);

  @Override
  default LockStore open(StoreConfig config) {
    return open(RedisUrl.parse(config.url().orElse(RedisUrl.DEFAULT)));
  }

  @Override
  default boolean supports(String url) {
    return RedisUrl.hasRedisScheme(url);
  }
}
