package io.github.batonlock.tck.stores;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A correct store with every optional ability but sharing. */
public class QueueStore extends TableStore implements WaitQueue, Inspection, Listing, BatchRenewal {
  public final class QueuePlace implements Place {
    public final String name;
    final String owner;
    public final Duration lease;
    public final int limit;
    public final Listener listener;
    public long firstStamp;
    long stamp;
    long askedAt;

    QueuePlace(String name, String owner, Duration lease, int limit, Listener listener) {
      this.name = name;
      this.owner = owner;
      this.lease = lease;
      this.limit = limit;
      this.listener = listener;
    }

    @Override
    public Attempt ask(long next) {
      beforeAsking(this);
      synchronized (table) {
        Attempt attempt = acquireFor(this);
        if (!attempt.isGranted()) {
          firstStamp = stamp == 0 ? next : firstStamp;
          stamp = next;
          askedAt = now();
          enqueue(this);
        }
        return attempt;
      }
    }

    @Override
    public Attempt takeOrLeave() {
      synchronized (table) {
        Attempt attempt = acquireFor(this);
        leave(name, owner);
        afterLeaving(name);
        return attempt;
      }
    }

    @Override
    public boolean isQueued() {
      return true;
    }

    @Override
    public void close() {}
  }

  public QueueStore(Table table) {
    super(table);
  }

  protected List<QueuePlace> queue(String name) {
    return table.queues.computeIfAbsent(name, key -> new ArrayList<>());
  }

  /** Runs outside the table's monitor. */
  protected void beforeAsking(QueuePlace place) {}

  protected void enqueue(QueuePlace place) {
    if (!queue(place.name).contains(place)) {
      queue(place.name).add(place);
    }
  }

  protected void leave(String name, String owner) {
    queue(name).removeIf(place -> place.owner.equals(owner));
  }

  protected Duration grantLength(QueuePlace place) {
    return Collections.min(List.of(place.lease, LONGEST_GRANT));
  }

  protected void announce(QueuePlace place, long token, Duration lasts) {
    place.listener.granted(place.stamp, token, lasts);
  }

  protected void handOver(String name) {
    List<QueuePlace> queue = queue(name);
    queue.removeIf(place -> place.askedAt + PLACE_LIFE.toMillis() < now());
    while (!queue.isEmpty() && fits(queue.get(0))) {
      admit(queue.remove(0));
    }
  }

  protected boolean fits(QueuePlace place) {
    return live(place.name) == null;
  }

  protected void admit(QueuePlace place) {
    Duration lasts = grantLength(place);
    announce(place, grant(place.name, place.owner, lasts).fencingToken(), lasts);
  }

  protected Attempt acquireFor(QueuePlace place) {
    return tryAcquire(place.name, place.owner, place.lease);
  }

  /** A holder or a waiter may have gone. */
  protected void afterLeaving(String name) {
    handOver(name);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    synchronized (table) {
      handOver(name);
      return super.tryAcquire(name, owner, lease);
    }
  }

  @Override
  public boolean release(String name, String owner) {
    synchronized (table) {
      leave(name, owner);
      boolean released = super.release(name, owner);
      afterLeaving(name);
      return released;
    }
  }

  @Override
  public boolean passOn(String name, String owner) {
    return release(name, owner);
  }

  @Override
  public boolean releaseAfter(String name, String owner, Duration time) {
    return renew(name, owner, time);
  }

  @Override
  public Place place(String name, String owner, Duration lease, int limit, Listener listener) {
    return new QueuePlace(name, owner, lease, limit, listener);
  }

  @Override
  public Optional<Holder> holder(String name) {
    synchronized (table) {
      return Optional.ofNullable(live(name)).map(QueueStore::holderOf);
    }
  }

  @Override
  public LockStatus status(String name) {
    synchronized (table) {
      List<Holder> holders = listed(name).stream().map(QueueStore::holderOf).toList();
      return LockStatus.of(name, holders, queue(name).size());
    }
  }

  @Override
  public List<LockStatus> held(String prefix, int limit) {
    return names().stream()
        .filter(name -> startsWith(name, prefix))
        .map(this::status)
        .filter(status -> !status.holders().isEmpty())
        .limit(limit)
        .toList();
  }

  /** Those that are free again included. */
  protected List<String> names() {
    synchronized (table) {
      return Stream.concat(table.rows.keySet().stream(), table.sharers.keySet().stream()).toList();
    }
  }

  protected boolean startsWith(String name, String prefix) {
    return name.startsWith(prefix);
  }

  protected List<Row> listed(String name) {
    return Stream.ofNullable(live(name)).toList();
  }

  private static Holder holderOf(Row row) {
    return Holder.of(row.owner(), Duration.ofMillis(row.ends() - now()));
  }

  @Override
  public List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
    return renewals.stream()
        .map(
            each ->
                CompletableFuture.completedFuture(renew(each.name(), each.owner(), each.lease())))
        .toList();
  }
}
