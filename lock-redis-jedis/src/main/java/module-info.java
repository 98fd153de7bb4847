/** The Redis provider on Jedis. */
module io.github.batonlock.redis.jedis {
  requires transitive io.github.batonlock.redis;
  requires transitive redis.clients.jedis;
  requires static org.jspecify;

  // Jedis is an automatic module, so it cannot require these itself.
  requires org.apache.commons.pool2;
  requires org.slf4j;

  exports io.github.batonlock.redis.jedis;

  provides io.github.batonlock.spi.LockProvider with
      io.github.batonlock.redis.jedis.internal.JedisProvider;
}
