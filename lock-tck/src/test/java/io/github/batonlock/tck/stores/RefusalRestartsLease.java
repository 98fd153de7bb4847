package io.github.batonlock.tck.stores;

import io.github.batonlock.spi.Attempt;
import java.time.Duration;

/** Breaks S6: a refused acquire gives the holder the rival's lease. */
public final class RefusalRestartsLease extends TableStore {
  public RefusalRestartsLease(Table table) {
    super(table);
  }

  @Override
  protected Attempt refuse(String name, Row row, Duration lease) {
    put(name, row.until(end(lease)));
    return Attempt.busy();
  }
}
