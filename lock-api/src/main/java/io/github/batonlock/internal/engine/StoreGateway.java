package io.github.batonlock.internal.engine;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.BoundAbility;
import io.github.batonlock.internal.ReleaseFeed;
import io.github.batonlock.internal.Servers;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The engine's only way to the store. It picks the best ability for each request, and turns
 * whatever the store throws into a {@link LockStoreException}. Its requests block. Times are
 * nanoseconds.
 */
final class StoreGateway {
  /** For a store that does not tell its own. */
  private static final Duration ASSUMED_TIMEOUT = Duration.ofSeconds(10);

  private final LockStore store;
  private final @Nullable Servers servers;
  private final @Nullable WaitQueue queue;
  private final @Nullable ReleaseFeed feed;
  private final @Nullable BatchRenewal batches;
  private final @Nullable Sharing sharing;
  private final Consumer<String> afterRelease;

  /**
   * {@code afterRelease} is given the name whenever the store has answered or announced a release.
   */
  StoreGateway(LockStore store, Consumer<String> afterRelease) {
    this.store = store;
    this.afterRelease = afterRelease;
    this.servers = store.ability(Servers.class).orElse(null);
    this.queue = BoundAbility.own(store, WaitQueue.class).orElse(null);
    this.feed = BoundAbility.own(store, ReleaseFeed.class).orElse(null);
    this.batches = BoundAbility.own(store, BatchRenewal.class).orElse(null);
    this.sharing = BoundAbility.sharing(store).orElse(null);
    if (queue == null && store.ability(WaitQueue.class).isPresent()) {
      Events.warn(
          store.getClass().getName()
              + " offers the abilities of a store that it wraps. They would bypass it, so waiters"
              + " poll instead of queueing. To keep the queue, use Abilities.forward.");
    }
  }

  boolean hasQueue() {
    return queue != null;
  }

  boolean needsPolling() {
    return queue == null || queue.needsPolling();
  }

  boolean renewsInBatches() {
    return batches != null;
  }

  /** Throws unless the store can grant a lock on these terms. Does no I/O. */
  void checkCanGrant(String name, Terms terms) {
    if (terms.isShared() && sharing == null) {
      throw new UnsupportedOperationException(
          "Cannot share '"
              + name
              + "': "
              + store.getClass().getName()
              + " does not implement the Sharing ability. If it wraps a store that does, use"
              + " Abilities.forward.");
    }
  }

  /** See {@link Servers#serverOf}. */
  Object serverOf(String name) {
    return servers == null ? this : servers.serverOf(name);
  }

  long timeout() {
    return (servers == null ? ASSUMED_TIMEOUT : servers.timeout()).toNanos();
  }

  /** See {@link Servers#asksAtOnce}. */
  int asksAtOnce() {
    return servers == null ? Integer.MAX_VALUE : servers.asksAtOnce();
  }

  Attempt tryAcquire(Claim claim, Want want) {
    Duration lease = Duration.ofNanos(want.duration());
    if (want.limit() == 1) {
      return send(() -> store.tryAcquire(claim.name(), claim.owner(), lease));
    }
    Sharing shares = Objects.requireNonNull(sharing);
    return send(() -> shares.tryAcquire(claim.name(), claim.owner(), lease, want.limit()));
  }

  /** Asks to hear of the name's release, if the store can tell. Does no I/O. */
  void watch(String name) {
    if (feed != null) {
      feed.watch(name, () -> afterRelease.accept(name));
    }
  }

  /** Only if the store {@linkplain #hasQueue has a queue}. Does no I/O. */
  WaitQueue.Place place(Claim claim, Want want, WaitQueue.Listener listener) {
    WaitQueue places = Objects.requireNonNull(queue);
    Duration lease = Duration.ofNanos(want.duration());
    return send(() -> places.place(claim.name(), claim.owner(), lease, want.limit(), listener));
  }

  Attempt ask(WaitQueue.Place place, long stamp) {
    return send(() -> place.ask(stamp));
  }

  Attempt takeOrLeave(WaitQueue.Place place) {
    return send(place::takeOrLeave);
  }

  boolean renew(Claim claim, long lease) {
    return send(() -> store.renew(claim.name(), claim.owner(), Duration.ofNanos(lease)));
  }

  /** Only if the store {@linkplain #renewsInBatches can}. */
  List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
    return send(
        () -> {
          var answers = Objects.requireNonNull(batches).renewAll(renewals);
          if (answers.size() != renewals.size()) {
            throw new IllegalStateException("renewAll must return one future for each renewal");
          }
          return answers;
        });
  }

  boolean release(String name, String owner) {
    return released(name, send(() -> store.release(name, owner)));
  }

  /** Lets the lock lapse after that time. */
  boolean releaseAfter(Claim claim, long time) {
    WaitQueue places = queue;
    return released(
        claim.name(),
        places == null
            ? renew(claim, time)
            : send(() -> places.releaseAfter(claim.name(), claim.owner(), Duration.ofNanos(time))));
  }

  /** Releases a claim that no caller has worked under. */
  boolean passOn(Claim claim) {
    WaitQueue places = queue;
    return places == null
        ? release(claim.name(), claim.owner())
        : released(claim.name(), send(() -> places.passOn(claim.name(), claim.owner())));
  }

  /**
   * The request that asks who holds a name. A wrapped store's inspection is accepted, unlike its
   * other abilities: it changes nothing, and no lock depends on its answer.
   */
  Supplier<Optional<Holder>> inspection(String name) {
    Inspection inspection = store.ability(Inspection.class).orElse(null);
    if (inspection == null) {
      throw new UnsupportedOperationException(
          "This lock store cannot tell who holds a lock: it has no Inspection ability.");
    }
    return () -> send(() -> inspection.holder(name));
  }

  Supplier<LockStatus> status(String name) {
    Listing listing = listing();
    return () -> send(() -> listing.status(name));
  }

  Supplier<List<LockStatus>> held(String prefix, int limit) {
    Listing listing = listing();
    return () -> send(() -> listing.held(prefix, limit));
  }

  void close() {
    try {
      send(
          () -> {
            store.close();
            return true;
          });
    } catch (LockStoreException e) {
      Events.warn("The lock store failed to close.", e);
    }
  }

  private Listing listing() {
    return BoundAbility.own(store, Listing.class)
        .orElseThrow(
            () ->
                new UnsupportedOperationException(
                    store.getClass().getName()
                        + " cannot list locks and their holders: it has no Listing ability. If it wraps"
                        + " a store that has, use Abilities.forward."));
  }

  private boolean released(String name, boolean answer) {
    afterRelease.accept(name);
    return answer;
  }

  /** Puts the thread's interrupt flag aside for the call: many clients refuse to work with it. */
  private static <T> T send(Supplier<T> request) {
    boolean interrupted = Thread.interrupted();
    try {
      return Objects.requireNonNull(request.get(), "its answer was null");
    } catch (Throwable e) {
      throw Failures.of(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
