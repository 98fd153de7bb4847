/** The compatibility kit. Start at {@link io.github.batonlock.tck.LockProviderTck}. */
module io.github.batonlock.tck {
  requires transitive io.github.batonlock;
  requires transitive net.jqwik.api;
  requires java.logging;
  requires java.management;
  requires org.opentest4j;
  requires static org.jspecify;

  exports io.github.batonlock.tck;

  // jqwik makes the kit's lifecycle hook by reflection.
  opens io.github.batonlock.tck;
}
