package io.github.batonlock.tck.stores;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A correct store with every optional ability. It has a row for each holder of a name. */
public class SharingStore extends QueueStore implements Sharing {
  public SharingStore(Table table) {
    super(table);
  }

  /** By owner, those that have lapsed included. */
  protected Map<String, Row> rows(String name) {
    return table.sharers.computeIfAbsent(name, key -> new LinkedHashMap<>());
  }

  protected List<Row> holders(String name) {
    long now = now();
    return rows(name).values().stream().filter(row -> row.ends() > now).toList();
  }

  protected int limitOf(String name, Row row) {
    return table.limits.get(List.of(name, row.owner()));
  }

  protected int lowestLimit(String name, int limit) {
    return holders(name).stream().mapToInt(row -> limitOf(name, row)).reduce(limit, Math::min);
  }

  protected boolean hasRoom(String name, int limit) {
    return holders(name).size() < lowestLimit(name, limit);
  }

  /** Whether a newcomer has to wait for those in the queue. */
  protected boolean isBehindOthers(String name) {
    return !queue(name).isEmpty();
  }

  protected Attempt join(String name, String owner, Duration lease, int limit) {
    table.limits.put(List.of(name, owner), limit);
    return grant(name, owner, lease);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return tryAcquire(name, owner, lease, 1);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    synchronized (table) {
      handOver(name);
      Row own = held(name, owner);
      if (own != null) {
        return repeat(name, own, lease);
      }
      return !isBehindOthers(name) && hasRoom(name, limit)
          ? join(name, owner, lease, limit)
          : Attempt.busy();
    }
  }

  @Override
  protected Row live(String name) {
    return holders(name).stream().findFirst().orElse(null);
  }

  @Override
  protected List<Row> listed(String name) {
    return holders(name);
  }

  @Override
  protected Row held(String name, String owner) {
    return holders(name).stream().filter(row -> same(row.owner(), owner)).findAny().orElse(null);
  }

  @Override
  protected void put(String name, Row row) {
    rows(name).put(row.owner(), row);
  }

  @Override
  protected void remove(String name, Row row) {
    rows(name).remove(row.owner());
  }

  @Override
  protected boolean fits(QueuePlace place) {
    return hasRoom(place.name, place.limit);
  }

  @Override
  protected void admit(QueuePlace place) {
    table.limits.put(List.of(place.name, place.owner), place.limit);
    super.admit(place);
  }

  @Override
  protected Attempt acquireFor(QueuePlace place) {
    return tryAcquire(place.name, place.owner, place.lease, place.limit);
  }
}
