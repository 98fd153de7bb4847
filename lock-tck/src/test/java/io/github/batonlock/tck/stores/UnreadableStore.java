package io.github.batonlock.tck.stores;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;

/** Keeps a proxy from recognizing names and owners in the traffic, as TLS does. */
record UnreadableStore(LockStore wrapped) implements LockStore {
  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return wrapped.tryAcquire(hex(name), hex(owner), lease);
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return wrapped.renew(hex(name), hex(owner), lease);
  }

  @Override
  public boolean release(String name, String owner) {
    return wrapped.release(hex(name), hex(owner));
  }

  @Override
  public void close() {
    wrapped.close();
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
  }
}
