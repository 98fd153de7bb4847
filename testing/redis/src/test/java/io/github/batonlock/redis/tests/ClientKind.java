package io.github.batonlock.redis.tests;

import io.github.batonlock.Locks;
import io.github.batonlock.redis.internal.config.RedisUrl;
import io.github.batonlock.redis.jedis.internal.JedisProvider;
import io.github.batonlock.redis.lettuce.internal.LettuceProvider;
import io.github.batonlock.spi.LockStore;
import java.util.Locale;

/** How a test reaches Redis: with Jedis or Lettuce, opened by URL or the application's own. */
enum ClientKind {
  JEDIS,
  LETTUCE,
  OWN_JEDIS,
  OWN_LETTUCE;

  String provider() {
    return name().toLowerCase(Locale.ROOT);
  }

  ClientKind other() {
    return name().endsWith("JEDIS") ? LETTUCE : JEDIS;
  }

  Locks.Builder at(String url) {
    return Locks.builder().provider(provider()).url(url);
  }

  /** The store alone, with no engine in front of it. */
  LockStore store(String url) {
    return (this == JEDIS ? new JedisProvider() : new LettuceProvider()).open(RedisUrl.parse(url));
  }
}
