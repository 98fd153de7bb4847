package io.github.batonlock.tck.stores;

import java.time.Duration;

/** Has a flaw that takes three steps: after a stranger's release, the holder cannot renew. */
public final class SpoiledRenewalStore extends TableStore {
  public SpoiledRenewalStore(Table table) {
    super(table);
  }

  @Override
  protected Row releasable(String name, String owner) {
    if (live(name) != null && held(name, owner) == null) {
      table.tokens.put(name, live(name).token());
    }
    return held(name, owner);
  }

  @Override
  protected Row renewable(String name, String owner, Duration lease) {
    Row row = held(name, owner);
    return row != null && table.tokens.getOrDefault(name, 0L) == row.token() ? null : row;
  }
}
