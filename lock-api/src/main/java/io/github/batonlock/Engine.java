package io.github.batonlock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.LossFeed;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.internal.time.ThreadScheduler;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.LockStore;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The parts behind one {@link Locks}, and their lifetime. Every call, lease and pending release
 * counts as a user of the store, as does the open {@code Locks}; the last to leave closes it.
 */
final class Engine {
  /** What pending releases get after a close: a store's usual timeout. */
  private static final long GRACE = SECONDS.toNanos(2);

  private static final long OPEN = Long.MAX_VALUE;

  final LockStore store;
  final @Nullable WaitQueue queue;
  final Scheduler scheduler;
  final Events events;
  final OwnerIds ownerIds;
  final Watchdog watchdog;
  final Releases releases;
  final Waiters waiters = new Waiters();

  private final AtomicLong users = new AtomicLong(1);
  private final AtomicLong closedAt = new AtomicLong(OPEN);
  private final AtomicLong openLeases = new AtomicLong();
  private final Map<String, Lease> latestLeases = new ConcurrentHashMap<>();

  Engine(LockStore store, Terms defaults, String label, List<LockListener> listeners) {
    this.store = store;
    this.ownerIds = new OwnerIds(label);
    this.queue = store.ability(WaitQueue.class).orElse(null);
    this.scheduler =
        store.ability(Scheduler.class).orElseGet(() -> new ThreadScheduler(defaults.renewEvery()));
    this.events = new Events(listeners, scheduler);
    this.watchdog = new Watchdog(this, store.ability(BatchRenewal.class).orElse(null));
    this.releases = new Releases(this);
    store.ability(LossFeed.class).ifPresent(feed -> feed.onLoss(this::gone));
  }

  static LockStoreException asStoreFailure(Throwable thrown) {
    return thrown instanceof LockStoreException failure
        ? failure
        : new LockStoreException("The lock store failed: " + thrown, thrown);
  }

  /** Puts the thread's interrupt flag aside for a call: many clients refuse to work with it set. */
  static boolean withoutInterrupt(BooleanSupplier call) {
    boolean interrupted = Thread.interrupted();
    try {
      return call.getAsBoolean();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Makes one call of the store for a user. */
  <T> T call(String name, Function<LockStore, T> call) {
    enter();
    try {
      return call.apply(store);
    } catch (Throwable e) {
      LockStoreException failure = asStoreFailure(e);
      events.failed(name, failure);
      throw failure;
    } finally {
      leave();
    }
  }

  /** Admits a new call, which must {@link #leave}. */
  void enter() {
    if (isClosed() || !tryStay()) {
      throw closed();
    }
  }

  /**
   * Keeps the store open for unfinished business, until {@link #leave}; false if it is too late.
   */
  boolean tryStay() {
    return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  void leave() {
    if (users.decrementAndGet() == 0) {
      scheduler.close();
      try {
        withoutInterrupt(
            () -> {
              store.close();
              return true;
            });
      } catch (Throwable e) {
        Events.LOG.log(Level.WARNING, "The lock store failed to close.", e);
      }
    }
  }

  /** Registers a lease, from within the call that took it. The lease must {@link #leave}. */
  void began(Lease lease) {
    users.incrementAndGet();
    openLeases.incrementAndGet();
    latestLeases.put(lease.name(), lease);
  }

  void ended(Lease lease) {
    latestLeases.remove(lease.name(), lease);
    openLeases.decrementAndGet();
  }

  boolean isHeldByThisThread(String name) {
    Lease lease = latestLeases.get(name);
    return lease != null && lease.claim().thread().equals(Thread.currentThread());
  }

  boolean isClosed() {
    return closedAt.get() != OPEN;
  }

  static IllegalStateException closed() {
    return new IllegalStateException("This Locks is closed. Open another to take locks.");
  }

  /** When to give up a release that has been pending since the given time. */
  long graceEnd(long pendingSince) {
    return isClosed() ? Math.max(closedAt.get(), pendingSince) + GRACE : Long.MAX_VALUE;
  }

  void close() {
    if (!closedAt.compareAndSet(OPEN, scheduler.now())) {
      return;
    }
    waiters.wakeAll();
    boolean interrupted = false;
    while (users.get() - openLeases.get() > 1 && scheduler.now() < graceEnd(0)) {
      interrupted |= Thread.interrupted();
      scheduler.park(scheduler.now() + MILLISECONDS.toNanos(2));
    }
    List<String> names = latestLeases.keySet().stream().limit(20).sorted().toList();
    if (!names.isEmpty()) {
      Events.LOG.log(
          Level.WARNING,
          "Locks closed with open leases, which go on until released ("
              + openLeases.get()
              + " in all): "
              + names);
    }
    leave();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void gone(String name, String owner) {
    Lease lease = latestLeases.get(name);
    if (lease != null && lease.claim().owner().equals(owner)) {
      lease.gone();
    }
  }
}
