package io.github.batonlock.tck.stores;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.tck.internal.model.Time;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A correct store in memory. A test overrides one of its methods to add a flaw. */
public class TableStore implements LockStore {
  /** What the clients share. Its monitor makes each operation one step. */
  public static final class Table {
    public final Map<String, Row> rows = new LinkedHashMap<>();
    public final Map<String, Long> tokens = new HashMap<>();
    final Map<String, List<QueueStore.QueuePlace>> queues = new HashMap<>();
    final Map<String, Map<String, Row>> sharers = new HashMap<>();
    public final Map<List<String>, Integer> limits = new HashMap<>();
    long counter;
  }

  public record Row(String owner, long ends, long token) {
    public Row until(long otherEnd) {
      return new Row(owner, otherEnd, token);
    }
  }

  public final Table table;

  public TableStore(Table table) {
    this.table = table;
  }

  public static long now() {
    return Time.millis(Time.now());
  }

  protected String key(String name) {
    return name;
  }

  protected boolean same(String holder, String owner) {
    return holder.equals(owner);
  }

  protected long end(Duration lease) {
    return now() + lease.toMillis() + 1;
  }

  protected long nextToken(String name) {
    return ++table.counter;
  }

  protected Row live(String name) {
    Row row = table.rows.get(key(name));
    return row != null && row.ends > now() ? row : null;
  }

  protected Row held(String name, String owner) {
    Row row = live(name);
    return row != null && same(row.owner, owner) ? row : null;
  }

  protected void put(String name, Row row) {
    table.rows.put(key(name), row);
  }

  protected void remove(String name) {
    table.rows.remove(key(name));
  }

  protected void remove(String name, Row row) {
    remove(name);
  }

  protected Attempt grant(String name, String owner, Duration lease) {
    Row row = new Row(owner, end(lease), nextToken(name));
    put(name, row);
    return Attempt.granted(row.token);
  }

  protected Attempt repeat(String name, Row row, Duration lease) {
    put(name, row.until(end(lease)));
    return Attempt.granted(row.token);
  }

  protected Attempt refuse(String name, Row row, Duration lease) {
    return Attempt.busy();
  }

  protected long renewedEnd(Row row, Duration lease) {
    return end(lease);
  }

  /** The row that this owner may renew. */
  protected Row renewable(String name, String owner, Duration lease) {
    return held(name, owner);
  }

  /** The row that this owner may release. */
  protected Row releasable(String name, String owner) {
    return held(name, owner);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    synchronized (table) {
      Row row = live(name);
      if (row == null) {
        return grant(name, owner, lease);
      }
      return same(row.owner, owner) ? repeat(name, row, lease) : refuse(name, row, lease);
    }
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    synchronized (table) {
      Row row = renewable(name, owner, lease);
      if (row != null) {
        put(name, row.until(renewedEnd(row, lease)));
      }
      return row != null;
    }
  }

  @Override
  public boolean release(String name, String owner) {
    synchronized (table) {
      Row row = releasable(name, owner);
      if (row != null) {
        remove(name, row);
      }
      return row != null;
    }
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return Optional.of(this).filter(type::isInstance).map(type::cast);
  }
}
