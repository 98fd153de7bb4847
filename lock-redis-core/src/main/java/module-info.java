/** The Redis algorithm. Applications require the Jedis or the Lettuce module instead. */
module io.github.batonlock.redis {
  requires transitive io.github.batonlock;
  requires static org.jspecify;

  exports io.github.batonlock.redis;
  exports io.github.batonlock.redis.internal to
      io.github.batonlock.redis.jedis,
      io.github.batonlock.redis.lettuce,
      io.github.batonlock.spring;
}
