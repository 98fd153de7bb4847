package io.github.batonlock.tck;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A correct store in memory, with a seam for each thing that a real one gets wrong. */
class TableStore implements LockStore {
  /** What the clients share. Its monitor makes each operation one step. */
  static final class Table {
    final Map<String, Row> rows = new LinkedHashMap<>();
    final Map<String, Long> tokens = new HashMap<>();
    final Map<String, List<QueueStore.Seat>> queues = new HashMap<>();
    long counter;
  }

  record Row(String owner, long ends, long token) {
    Row until(long otherEnd) {
      return new Row(owner, otherEnd, token);
    }
  }

  final Table table;

  TableStore(Table table) {
    this.table = table;
  }

  static long now() {
    return Time.millis(Time.now());
  }

  String key(String name) {
    return name;
  }

  boolean same(String holder, String owner) {
    return holder.equals(owner);
  }

  long end(Duration lease) {
    return now() + lease.toMillis() + 1;
  }

  long nextToken(String name) {
    return ++table.counter;
  }

  Row live(String name) {
    Row row = table.rows.get(key(name));
    return row != null && row.ends > now() ? row : null;
  }

  Row held(String name, String owner) {
    Row row = live(name);
    return row != null && same(row.owner, owner) ? row : null;
  }

  void put(String name, Row row) {
    table.rows.put(key(name), row);
  }

  void remove(String name) {
    table.rows.remove(key(name));
  }

  Attempt grant(String name, String owner, Duration lease) {
    Row row = new Row(owner, end(lease), nextToken(name));
    put(name, row);
    return Attempt.granted(row.token);
  }

  Attempt repeat(String name, Row row, Duration lease) {
    put(name, row.until(end(lease)));
    return Attempt.granted(row.token);
  }

  Attempt refuse(String name, Row row, Duration lease) {
    return Attempt.busy();
  }

  long renewedEnd(Row row, Duration lease) {
    return end(lease);
  }

  /** The row that this owner may renew. */
  Row renewable(String name, String owner, Duration lease) {
    return held(name, owner);
  }

  /** The row that this owner may release. */
  Row releasable(String name, String owner) {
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
        remove(name);
      }
      return row != null;
    }
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return Optional.of(this).filter(type::isInstance).map(type::cast);
  }
}
