package io.github.batonlock.tck;

import io.github.batonlock.Holder;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A correct store with every ability, and more seams. */
class QueueStore extends TableStore implements WaitQueue, Inspection, BatchRenewal {
  final class Seat implements Place {
    final String name;
    final String owner;
    final Duration lease;
    final Listener listener;
    long firstStamp;
    long stamp;
    long askedAt;

    Seat(String name, String owner, Duration lease, Listener listener) {
      this.name = name;
      this.owner = owner;
      this.lease = lease;
      this.listener = listener;
    }

    @Override
    public Attempt ask(long next) {
      synchronized (table) {
        Attempt attempt = tryAcquire(name, owner, lease);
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
    public boolean isQueued() {
      return true;
    }

    @Override
    public void close() {}
  }

  QueueStore(Table table) {
    super(table);
  }

  List<Seat> queue(String name) {
    return table.queues.computeIfAbsent(name, key -> new ArrayList<>());
  }

  void enqueue(Seat seat) {
    if (!queue(seat.name).contains(seat)) {
      queue(seat.name).add(seat);
    }
  }

  void leave(String name, String owner) {
    queue(name).removeIf(seat -> seat.owner.equals(owner));
  }

  Duration grantLength(Seat seat) {
    return Collections.min(List.of(seat.lease, LONGEST_GRANT));
  }

  void announce(Seat seat, long token, Duration lasts) {
    seat.listener.granted(seat.stamp, token, lasts);
  }

  void handOver(String name) {
    List<Seat> queue = queue(name);
    queue.removeIf(seat -> seat.askedAt + PLACE_LIFE.toMillis() < now());
    if (live(name) == null && !queue.isEmpty()) {
      Seat first = queue.remove(0);
      announce(
          first, grant(name, first.owner, grantLength(first)).fencingToken(), grantLength(first));
    }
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
      if (released) {
        handOver(name);
      }
      return released;
    }
  }

  @Override
  public Place place(String name, String owner, Duration lease, Listener listener) {
    return new Seat(name, owner, lease, listener);
  }

  @Override
  public Optional<Holder> holder(String name) {
    synchronized (table) {
      return Optional.ofNullable(live(name))
          .map(row -> Holder.of(row.owner(), Duration.ofMillis(row.ends() - now())));
    }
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
