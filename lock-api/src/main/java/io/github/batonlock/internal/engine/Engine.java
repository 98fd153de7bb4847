package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.Holder;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.LossFeed;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.internal.time.ThreadScheduler;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The parts behind one {@link Locks}, and their lifetime.
 *
 * <p>The engine counts the users of the store: each running call, each open lease, each pending
 * release, and the {@code Locks} itself until it is closed. The last user to leave closes the
 * store.
 */
public final class Engine {
  /** How long pending releases may go on after a close. It matches a store's usual timeout. */
  private static final long GRACE = SECONDS.toNanos(2);

  private static final long OPEN = Long.MAX_VALUE;

  public static final String SELF_WAIT_HINT =
      "This thread took the same lock earlier and that lease is still open. A Lease is not"
          + " reentrant: pass it on, or use asJdkLock().";

  /** Makes a {@link LeaseLostException}, whose constructor only the API's package can reach. */
  public interface LossFactory {
    LeaseLostException create(String name, Reason reason, @Nullable Throwable cause);
  }

  final LossFactory losses;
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
  private final AtomicLong openHoldings = new AtomicLong();
  private final Map<String, Holding> latestHoldings = new ConcurrentHashMap<>();

  public Engine(
      LockStore store,
      Terms defaults,
      String label,
      List<LockListener> listeners,
      LossFactory losses) {
    this.losses = losses;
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

  public static LockStoreException asStoreFailure(Throwable thrown) {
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

  /** Waits for up to the given nanoseconds. Empty if the lock was busy all that time. */
  public Optional<Holding> acquire(String name, Terms terms, long wait)
      throws InterruptedException {
    return Optional.ofNullable(new Acquisition(this, name, terms).run(wait));
  }

  public Optional<Holder> holder(String name) {
    Inspection inspection = store.ability(Inspection.class).orElse(null);
    if (inspection == null) {
      throw new UnsupportedOperationException(
          "This lock store cannot tell who holds a lock: it has no Inspection ability.");
    }
    return call(name, () -> inspection.holder(name));
  }

  public boolean forceRelease(String name, String owner) {
    boolean freed = call(name, () -> withoutInterrupt(() -> store.release(name, owner)));
    waiters.freed(name);
    return freed;
  }

  /** Makes one call to the store, and keeps the store open until it returns. */
  private <T> T call(String name, Supplier<T> call) {
    enter();
    try {
      return call.get();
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
   * Keeps the store open until {@link #leave}, even if the {@code Locks} is closed. Returns false
   * if the store has been closed already.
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
  void began(Holding holding) {
    users.incrementAndGet();
    openHoldings.incrementAndGet();
    latestHoldings.put(holding.name(), holding);
  }

  void ended(Holding holding) {
    latestHoldings.remove(holding.name(), holding);
    openHoldings.decrementAndGet();
  }

  public boolean isHeldByThisThread(String name) {
    Holding holding = latestHoldings.get(name);
    return holding != null && holding.claim().thread().equals(Thread.currentThread());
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

  public void close() {
    if (!closedAt.compareAndSet(OPEN, scheduler.now())) {
      return;
    }
    waiters.wakeAll();
    boolean interrupted = false;
    while (users.get() - openHoldings.get() > 1 && scheduler.now() < graceEnd(0)) {
      interrupted |= Thread.interrupted();
      scheduler.park(scheduler.now() + MILLISECONDS.toNanos(2));
    }
    List<String> names = latestHoldings.keySet().stream().limit(20).sorted().toList();
    if (!names.isEmpty()) {
      Events.LOG.log(
          Level.WARNING,
          "Locks closed with open leases, which go on until released ("
              + openHoldings.get()
              + " in all): "
              + names);
    }
    leave();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void gone(String name, String owner) {
    Holding holding = latestHoldings.get(name);
    if (holding != null && holding.claim().owner().equals(owner)) {
      holding.gone();
    }
  }
}
