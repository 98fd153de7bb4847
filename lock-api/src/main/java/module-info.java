/** Baton's API and provider SPI. Start at {@link io.github.batonlock.Locks}. */
module io.github.batonlock {
  requires static org.jspecify;

  exports io.github.batonlock;
  exports io.github.batonlock.spi;

  // Not API. A qualified export would shut out the fake and the kit, which test runners put on the
  // classpath even when this module is on the module path.
  exports io.github.batonlock.internal;
  exports io.github.batonlock.internal.config;
  exports io.github.batonlock.internal.time;

  uses io.github.batonlock.spi.LockProvider;
}
