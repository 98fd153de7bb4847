package io.github.batonlock.internal.engine;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.internal.time.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The open leases of one {@code Locks}. */
final class Holdings implements Holding.Observer {
  static final String SELF_WAIT_HINT =
      "This thread took the same lock earlier and that lease is still open. A Lease is not"
          + " reentrant: pass it on, or use asJdkLock().";

  private final Scheduler scheduler;
  private final Watchdog watchdog;
  private final Events events;
  private final LossFactory losses;
  private final Map<String, Holding> byOwner = new ConcurrentHashMap<>();
  private final Map<NameAndThread, Holding> latestOfThreads = new ConcurrentHashMap<>();

  private record NameAndThread(String name, Thread thread) {}

  Holdings(Scheduler scheduler, Watchdog watchdog, Events events, LossFactory losses) {
    this.scheduler = scheduler;
    this.watchdog = watchdog;
    this.events = events;
    this.losses = losses;
  }

  /** Turns a grant into the waiter's lease, and starts the watchdog on it. */
  Holding open(Claim claim, Grant grant, Waiter waiter) {
    Holding holding = new Holding(claim, grant, waiter, scheduler, this);
    byOwner.put(claim.owner(), holding);
    if (holding.thread != null) {
      latestOfThreads.put(new NameAndThread(claim.name(), holding.thread), holding);
    }
    watchdog.watch(holding, grant);
    return holding;
  }

  long count() {
    return byOwner.size();
  }

  /** The age of the oldest lease, or 0 if there is none. */
  long oldest() {
    return byOwner.values().stream().mapToLong(Holding::heldFor).max().orElse(0);
  }

  /** Whether this thread has taken a lease that leaves no room for a claim on these terms. */
  boolean isKeptOutByOwnLease(String name, Terms terms) {
    Holding own = latestOfThreads.get(new NameAndThread(name, Thread.currentThread()));
    return own != null && !(own.terms.isShared() && terms.isShared());
  }

  /** The store reports that this owner no longer has its lock. */
  void gone(String owner) {
    Holding holding = byOwner.get(owner);
    if (holding != null) {
      holding.gone();
    }
  }

  void warnIfAnyIsOpen() {
    List<String> names =
        byOwner.values().stream().map(Holding::name).distinct().limit(20).sorted().toList();
    if (!names.isEmpty()) {
      Events.warn(
          "Locks closed with open leases, which go on until released ("
              + count()
              + " in all): "
              + names);
    }
  }

  @Override
  public void due(Holding holding) {
    Runnable giveUp = holding.orphaned();
    if (giveUp == null) {
      watchdog.renew(holding);
    } else {
      giveUp.run();
    }
  }

  @Override
  public void ended(Holding holding) {
    if (holding.thread != null) {
      latestOfThreads.remove(new NameAndThread(holding.name(), holding.thread), holding);
    }
    byOwner.remove(holding.claim.owner());
  }

  @Override
  public void lost(Holding holding, List<Consumer<LeaseLostException>> listeners) {
    listeners.forEach(listener -> events.tell(() -> listener.accept(holding.loss())));
    events.lost(holding.threadName(), holding.heldFor(), holding::loss);
  }

  @Override
  public LeaseLostException exception(
      String name, Reason reason, @Nullable Throwable cause, String hint) {
    return losses.create(name, reason, cause, hint);
  }
}
