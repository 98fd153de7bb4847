/** Baton's API and provider SPI. Start at {@link io.github.batonlock.Locks}. */
module io.github.batonlock {
  requires static org.jspecify;

  exports io.github.batonlock;
  exports io.github.batonlock.spi;
  exports io.github.batonlock.internal to
      io.github.batonlock.inmemory,
      io.github.batonlock.redis,
      io.github.batonlock.redis.jedis,
      io.github.batonlock.spring,
      io.github.batonlock.tck;

  uses io.github.batonlock.spi.LockProvider;
}
