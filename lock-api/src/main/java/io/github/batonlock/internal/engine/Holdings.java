package io.github.batonlock.internal.engine;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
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
  private final AtomicLong count = new AtomicLong();
  private final Map<String, Holding> latestByName = new ConcurrentHashMap<>();

  Holdings(Scheduler scheduler, Watchdog watchdog, Events events, LossFactory losses) {
    this.scheduler = scheduler;
    this.watchdog = watchdog;
    this.events = events;
    this.losses = losses;
  }

  /** Turns a grant into the waiter's lease, and starts the watchdog on it. */
  Holding open(Claim claim, Grant grant, Waiter waiter) {
    Holding holding = new Holding(claim, grant, waiter, scheduler, this);
    count.incrementAndGet();
    latestByName.put(holding.name(), holding);
    watchdog.watch(holding, grant);
    return holding;
  }

  long count() {
    return count.get();
  }

  boolean isHeldByThisThread(String name) {
    Holding holding = latestByName.get(name);
    return holding != null && Thread.currentThread().equals(holding.thread);
  }

  /** The store reports that this owner no longer has the lock. */
  void gone(String name, String owner) {
    Holding holding = latestByName.get(name);
    if (holding != null && holding.claim.owner().equals(owner)) {
      holding.gone();
    }
  }

  void warnIfAnyIsOpen() {
    List<String> names = latestByName.keySet().stream().limit(20).sorted().toList();
    if (!names.isEmpty()) {
      Events.LOG.log(
          Level.WARNING,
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
    latestByName.remove(holding.name(), holding);
    count.decrementAndGet();
  }

  @Override
  public void lost(Holding holding, List<Consumer<LeaseLostException>> listeners) {
    listeners.forEach(listener -> events.tell(() -> listener.accept(holding.loss())));
    events.lost(holding.heldFor(), holding::loss);
  }

  @Override
  public LeaseLostException exception(String name, Reason reason, @Nullable Throwable cause) {
    return losses.create(name, reason, cause);
  }
}
