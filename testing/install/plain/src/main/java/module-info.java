/** Names no backend: each is found as a service. */
module com.example.plain {
  requires io.github.batonlock;

  provides io.github.batonlock.spi.LockProvider with
      com.example.plain.MapProvider;
}
