package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.time.Scheduler;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Sends releases, and retries in the background those that fail, until the lock has lapsed. */
final class Releases {
  /**
   * Past this many, a failed release is not retried and its lock lapses. Otherwise a long outage
   * could fill the heap with retries.
   */
  private static final int MAX_PENDING = 10_000;

  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(20);
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(500);
  private static final long SHORTEST_EFFORT = SECONDS.toNanos(5);

  private final Engine engine;
  private final AtomicInteger pending = new AtomicInteger();

  Releases(Engine engine) {
    this.engine = engine;
  }

  /** Releases a lease that was valid just now. Returns true if the lock had been lost after all. */
  boolean releaseFindsGone(Claim claim, long grantedAt, long deadline) {
    long sentAt = engine.scheduler.now();
    long rest = claim.terms().restOfMinimum(sentAt - grantedAt);
    // "Not yours" proves a loss only if it comes before this time. A later one may just mean that
    // the lock lapsed while the request was on its way.
    long provesLossUntil = rest > 0 ? Math.min(deadline, Terms.deadline(sentAt, rest)) : deadline;
    try {
      boolean wasOurs = send(claim, rest);
      return !wasOurs && engine.scheduler.now() < provesLossUntil;
    } catch (LockStoreException e) {
      engine.events.failedUnseen("release", claim.name(), e);
      new Pending(claim, grantedAt + claim.terms().atLeast(), () -> {}).start();
      return false;
    }
  }

  /** Frees what the store may still have of a lost lease, unless the store has been closed. */
  void releaseLost(Claim claim, long grantedAt) {
    if (engine.tryStay()) {
      try {
        releaseFindsGone(claim, grantedAt, 0);
      } finally {
        engine.leave();
      }
    }
  }

  /**
   * Releases, in the background, an owner id that got no lease but may have the lock or a place in
   * the queue.
   */
  void abandon(Claim claim, Runnable afterEachTry) {
    new Pending(claim, 0, afterEachTry).start();
  }

  private boolean send(Claim claim, long restOfMinimum) {
    boolean wasOurs;
    try {
      wasOurs =
          Engine.withoutInterrupt(
              () ->
                  restOfMinimum > 0
                      ? engine.store.renew(
                          claim.name(), claim.owner(), Duration.ofNanos(restOfMinimum))
                      : engine.store.release(claim.name(), claim.owner()));
    } catch (Throwable e) {
      throw Engine.asStoreFailure(e);
    }
    engine.waiters.freed(claim.name());
    return wasOurs;
  }

  private final class Pending implements Runnable {
    private final Claim claim;
    private final long keepUntil;
    private final Runnable afterEachTry;
    private final Scheduler.Alarm retry;
    private final long startedAt = engine.scheduler.now();
    private long pause = FIRST_PAUSE;

    Pending(Claim claim, long keepUntil, Runnable afterEachTry) {
      this.claim = claim;
      this.keepUntil = keepUntil;
      this.afterEachTry = afterEachTry;
      this.retry = engine.scheduler.alarm(() -> engine.scheduler.release(this));
    }

    void start() {
      if (pending.incrementAndGet() <= MAX_PENDING && engine.tryStay()) {
        engine.scheduler.release(this);
      } else {
        pending.decrementAndGet();
      }
    }

    @Override
    public void run() {
      if (isGivenUp() || sent()) {
        pending.decrementAndGet();
        engine.leave();
      } else {
        long next = engine.scheduler.now() + pause;
        pause = Math.min(pause * 2, LONGEST_PAUSE);
        retry.set(next); // Last: from here on, another thread may be running this job.
      }
      afterEachTry.run();
    }

    private boolean isGivenUp() {
      long lapsed = startedAt + Math.max(claim.terms().ask(0), SHORTEST_EFFORT);
      return engine.scheduler.now() >= Math.min(lapsed, engine.graceEnd(startedAt));
    }

    private boolean sent() {
      try {
        send(claim, Limits.wholeMillis(Math.max(0, keepUntil - engine.scheduler.now())));
        return true;
      } catch (LockStoreException e) {
        engine.events.failedUnseen("release", claim.name(), e);
        return false;
      }
    }
  }
}
