package io.github.batonlock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.spi.Attempt;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One call that tries for a lock: it asks, waits and asks again under one owner id, and releases
 * that id only once it has stopped asking.
 */
final class Acquisition implements WaitQueue.Listener {
  static final String SELF_WAIT_HINT =
      "This thread took the same lock earlier and that lease is still open. A Lease is not"
          + " reentrant: pass it on, or use asJdkLock().";

  private static final long FIRST_BACK_OFF = MILLISECONDS.toNanos(10);
  private static final long LONGEST_BACK_OFF = MILLISECONDS.toNanos(250);
  private static final long LEAVE_PATIENCE = MILLISECONDS.toNanos(250);

  private final Engine engine;
  private final Scheduler scheduler;
  private final Claim claim;
  private final long asked;

  private WaitQueue.@Nullable Place place;
  private long sentAt;
  private long backOff = FIRST_BACK_OFF;
  private boolean listed;
  private boolean slept;

  /** Whether the store may have a lock or a place under this id that no lease accounts for. */
  private boolean unsettled;

  private volatile long stamp;
  private volatile boolean queued;
  private volatile boolean woken;
  private volatile @Nullable HandOver handOver;

  private record HandOver(long stamp, long fencingToken, long lasts) {}

  Acquisition(Engine engine, String name, Terms terms) {
    this.engine = engine;
    this.scheduler = engine.scheduler;
    this.claim = new Claim(name, engine.ownerIds.next(), terms, Thread.currentThread());
    this.asked = terms.ask(0);
  }

  /** The lease, or null if the lock was busy to the end of the wait. */
  @Nullable Lease run(long wait) throws InterruptedException {
    Lease lease;
    long waited;
    scheduler.beginAcquiring();
    try {
      long startedAt = scheduler.now();
      lease = acquire(wait > 0, startedAt + wait);
      waited = scheduler.now() - startedAt;
    } finally {
      scheduler.endAcquiring();
    }
    if (lease == null) {
      engine.events.busy(claim.name(), waited);
    } else {
      engine.events.acquired(claim.name(), waited);
    }
    return lease;
  }

  @Override
  public void granted(long echoedStamp, long fencingToken, Duration lasts) {
    // Only the latest request's send time is known, and an older grant must not count from it.
    if (echoedStamp == stamp) {
      handOver = new HandOver(echoedStamp, fencingToken, lasts.toNanos());
    }
    wake();
  }

  @Override
  public void wake() {
    woken = true;
    scheduler.unpark(claim.thread());
  }

  void wakeIfPolling() {
    if (!queued) {
      wake();
    }
  }

  private @Nullable Lease acquire(boolean mayWait, long end) throws InterruptedException {
    engine.enter();
    Lease lease = null;
    try {
      if (mayWait && engine.queue != null) {
        place = engine.queue.place(claim.name(), claim.owner(), Duration.ofNanos(asked), this);
      } else if (mayWait) {
        list(); // Now, or a local release just after the first refusal would wake nobody.
      }
      lease = askUntil(end);
      return lease;
    } finally {
      finish(lease != null, end);
    }
  }

  private @Nullable Lease askUntil(long end) throws InterruptedException {
    while (true) {
      Attempt attempt = Attempt.busy();
      LockStoreException failure = null;
      try {
        attempt = ask();
        if (attempt.isGranted()) {
          return accept(new Grant(attempt.fencingToken(), sentAt, asked));
        }
      } catch (Throwable e) {
        failure = Engine.asStoreFailure(e);
        failed(failure);
      }
      if (scheduler.now() >= end) {
        if (failure != null) {
          throw failure;
        }
        return null;
      }
      sleep(Math.min(end, scheduler.nextTry(scheduler.now() + pauseAfter(attempt))));
      long now = scheduler.now();
      Grant grant = handedOver(now);
      if (grant != null) {
        return leaseFor(grant, now);
      }
    }
  }

  private Attempt ask() {
    woken = false;
    queued = false;
    long next = stamp + 1;
    stamp = next;
    sentAt = scheduler.now();
    if (place == null) {
      return engine.store.tryAcquire(claim.name(), claim.owner(), Duration.ofNanos(asked));
    }
    Attempt attempt = place.ask(next);
    queued = !attempt.isGranted() && place.isQueued();
    unsettled |= queued;
    return attempt;
  }

  private Lease accept(Grant grant) {
    long now = scheduler.now();
    if (now >= grant.deadline()) {
      // Others may have held the lock since, so even a renewal would not make this token current.
      throw new StoreUnavailableException(
          String.format(
              "The store took %d ms to grant '%s', too long for a lease of %d ms. If this is"
                  + " usual, use a longer lease.",
              (now - sentAt) / 1_000_000, claim.name(), asked / 1_000_000),
          null);
    }
    return leaseFor(grant, now);
  }

  /** The announced grant, if it is safe to work under. Otherwise asking again gets a full one. */
  private @Nullable Grant handedOver(long now) {
    HandOver announced = handOver;
    if (announced == null || announced.stamp != stamp) {
      return null;
    }
    boolean enoughLeft = now - sentAt < announced.lasts / 2;
    boolean coversMinimum = announced.lasts >= claim.terms().atLeast();
    // Counted from a request that may be a second old, the maximum would come that much too soon.
    boolean belowMaximum = announced.lasts < claim.terms().atMost();
    return enoughLeft && coversMinimum && belowMaximum
        ? new Grant(announced.fencingToken, sentAt, announced.lasts)
        : null;
  }

  private Lease leaseFor(Grant grant, long now) {
    Lease lease = new Lease(engine, claim, grant, now);
    engine.began(lease);
    lease.watch(grant);
    return lease;
  }

  /** Throws unless the failure is one that a wait rides out. */
  private void failed(LockStoreException failure) throws InterruptedException {
    unsettled = true;
    if (Thread.interrupted()) {
      InterruptedException interrupt = interrupted();
      interrupt.initCause(failure);
      throw interrupt;
    }
    engine.events.failed(claim.name(), failure);
    if (!(failure instanceof StoreUnavailableException)) {
      throw failure;
    }
  }

  private long pauseAfter(Attempt attempt) {
    long pause;
    if (queued) {
      long every = WaitQueue.ASK_EVERY.toNanos();
      pause = every - scheduler.random(every / 4);
    } else {
      pause = backOff - scheduler.random(backOff / 2);
      backOff = Math.min(backOff * 2, LONGEST_BACK_OFF);
    }
    Duration remaining = attempt.remaining().orElse(null);
    if (remaining == null || remaining.isNegative()) {
      return pause;
    }
    return Math.min(pause, Limits.waitNanos(remaining) + MILLISECONDS.toNanos(2));
  }

  private void list() {
    if (!listed) {
      listed = true;
      engine.waiters.add(claim.name(), this);
    }
  }

  private void sleep(long until) throws InterruptedException {
    if (!slept) {
      slept = true;
      list();
      if (engine.isHeldByThisThread(claim.name())) {
        Events.LOG.log(Level.WARNING, "Waiting for '" + claim.name() + "'. " + SELF_WAIT_HINT);
      }
    }
    while (true) {
      if (Thread.interrupted()) {
        throw interrupted();
      }
      if (engine.isClosed()) {
        throw Engine.closed();
      }
      if (woken || scheduler.now() >= until) {
        return;
      }
      scheduler.park(until);
    }
  }

  private InterruptedException interrupted() {
    return new InterruptedException("Interrupted while acquiring '" + claim.name() + "'.");
  }

  private void finish(boolean acquired, long end) {
    try {
      if (listed) {
        engine.waiters.remove(claim.name(), this);
        if (woken && !acquired) {
          engine.waiters.freed(claim.name()); // A release wakes only one, and this one is leaving.
        }
      }
      if (place != null) {
        place.close();
      }
      if (!acquired && unsettled) {
        abandon(end);
      }
    } finally {
      engine.leave();
    }
  }

  /**
   * A waiter stays a moment to see its place go, so that the caller's next step does not find the
   * lock handed to the wait that it has just given up. It does not stay for a failing store.
   */
  private void abandon(long end) {
    if (!queued) {
      engine.releases.abandon(claim, () -> {});
      return;
    }
    AtomicBoolean tried = new AtomicBoolean();
    engine.releases.abandon(
        claim,
        () -> {
          if (!tried.getAndSet(true)) {
            scheduler.unpark(claim.thread());
          }
        });
    long until = Math.min(scheduler.now(), end) + LEAVE_PATIENCE;
    while (!tried.get() && scheduler.now() < until && !claim.thread().isInterrupted()) {
      scheduler.park(until);
    }
  }
}
