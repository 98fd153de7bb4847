package com.example.plain;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** A provider of this project's own: one map for the JVM, at {@code map:}. */
public final class MapProvider implements LockProvider {
  private static final LockStore STORE = new Store();

  @Override
  public String name() {
    return "map";
  }

  @Override
  public boolean supports(String url) {
    return url.startsWith("map:");
  }

  @Override
  public LockStore open(StoreConfig config) {
    return STORE;
  }

  private static final class Store implements LockStore {
    private record Row(String owner, long ends) {}

    private final Map<String, Row> rows = new HashMap<>();
    private long lastToken;

    @Override
    public synchronized Attempt tryAcquire(String name, String owner, Duration lease) {
      if (!holds(name, owner) && rows.containsKey(name)) {
        return Attempt.busy();
      }
      rows.put(name, new Row(owner, System.nanoTime() + lease.toNanos()));
      return Attempt.granted(++lastToken);
    }

    @Override
    public synchronized boolean renew(String name, String owner, Duration lease) {
      return holds(name, owner)
          && rows.put(name, new Row(owner, System.nanoTime() + lease.toNanos())) != null;
    }

    @Override
    public synchronized boolean release(String name, String owner) {
      return holds(name, owner) && rows.remove(name) != null;
    }

    /** Drops the row if it has lapsed. */
    private boolean holds(String name, String owner) {
      Row row =
          rows.computeIfPresent(name, (key, old) -> old.ends - System.nanoTime() > 0 ? old : null);
      return row != null && row.owner.equals(owner);
    }
  }
}
