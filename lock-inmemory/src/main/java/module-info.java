/** Locks in the JVM's own memory: the {@code memory:} provider, and a fake for unit tests. */
module io.github.batonlock.inmemory {
  requires transitive io.github.batonlock;
  requires com.github.benmanes.caffeine;
  requires static org.jspecify;

  exports io.github.batonlock.inmemory;

  provides io.github.batonlock.spi.LockProvider with
      io.github.batonlock.inmemory.MemoryProvider;
}
