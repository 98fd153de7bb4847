package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.spi.Attempt;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One call that tries to take a lock. It asks the store, waits, and asks again, always under the
 * same owner id. If it gives up, it releases that id, but only after its last request: a release
 * that arrived late could otherwise free a lock that the call had since been granted.
 */
final class Acquisition implements WaitQueue.Listener {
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

  /**
   * Whether the store may hold the lock, or a place in its queue, under this owner id. If so,
   * giving up takes a release.
   */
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
  @Nullable Holding run(long wait) throws InterruptedException {
    Holding holding;
    long waited;
    scheduler.beginAcquiring();
    try {
      long startedAt = scheduler.now();
      holding = acquire(wait > 0, startedAt + wait);
      waited = scheduler.now() - startedAt;
    } finally {
      scheduler.endAcquiring();
    }
    if (holding == null) {
      engine.events.busy(claim.name(), waited);
    } else {
      engine.events.acquired(claim.name(), waited);
    }
    return holding;
  }

  @Override
  public void granted(long echoedStamp, long fencingToken, Duration lasts) {
    // A grant is timed from when the latest request was sent. One that echoes an older request
    // may have begun before that, so it would seem to last longer than it does.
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

  private @Nullable Holding acquire(boolean mayWait, long end) throws InterruptedException {
    engine.enter();
    Holding holding = null;
    try {
      if (mayWait && engine.queue != null) {
        place = engine.queue.place(claim.name(), claim.owner(), Duration.ofNanos(asked), this);
      } else if (mayWait) {
        list(); // Before the first request, so that a release just after its refusal wakes us.
      }
      holding = askUntil(end);
      return holding;
    } finally {
      finish(holding != null, end);
    }
  }

  private @Nullable Holding askUntil(long end) throws InterruptedException {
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
        return holdingFor(grant, now);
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

  private Holding accept(Grant grant) {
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
    return holdingFor(grant, now);
  }

  /**
   * The grant that the store handed over, if enough of it is left to work under. If not, the caller
   * asks again, which extends the grant to a full lease.
   */
  private @Nullable Grant handedOver(long now) {
    HandOver announced = handOver;
    if (announced == null || announced.stamp != stamp) {
      return null;
    }
    boolean enoughLeft = now - sentAt < announced.lasts / 2;
    boolean coversMinimum = announced.lasts >= claim.terms().atLeast();
    // The grant is timed from a request that may be a second old. If it already ran to holdAtMost,
    // the holder would get that much less time than its maximum.
    boolean belowMaximum = announced.lasts < claim.terms().atMost();
    return enoughLeft && coversMinimum && belowMaximum
        ? new Grant(announced.fencingToken, sentAt, announced.lasts)
        : null;
  }

  private Holding holdingFor(Grant grant, long now) {
    Holding holding = new Holding(engine, claim, grant, now);
    engine.began(holding);
    holding.watch(grant);
    return holding;
  }

  /** Returns only if the failure may pass, so that the wait can go on. */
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
        Events.LOG.log(
            Level.WARNING, "Waiting for '" + claim.name() + "'. " + Engine.SELF_WAIT_HINT);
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
          // A release wakes only one waiter. This one is leaving, so it wakes the next.
          engine.waiters.freed(claim.name());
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
   * Releases the owner id in the background. A queued waiter blocks briefly until that release has
   * been tried once. Otherwise the caller's next acquire could find the lock handed to the wait
   * that it has just given up. It does not block for retries.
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
