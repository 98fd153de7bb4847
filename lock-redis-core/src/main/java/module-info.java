/** The Redis algorithm. Applications require the Jedis or the Lettuce module instead. */
module io.github.batonlock.redis {
  requires transitive io.github.batonlock;
  requires static org.jspecify;

  exports io.github.batonlock.redis;

  // Not API. Unqualified, because a transport or the starter may be on the classpath.
  exports io.github.batonlock.redis.internal.config;
  exports io.github.batonlock.redis.internal.connection;
  exports io.github.batonlock.redis.internal.integration;
  exports io.github.batonlock.redis.internal.lock;
}
