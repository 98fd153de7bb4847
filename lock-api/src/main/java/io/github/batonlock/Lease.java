package io.github.batonlock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.internal.time.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One holding of a lock. It belongs to no thread, is not reentrant, and is renewed in the
 * background until it is released or lost. One that nobody closes is renewed for ever; {@link
 * DistributedLock#holdAtMost} guards against that.
 *
 * <p>A process can pause just after any check, and a store can forget a lock. Only a resource that
 * checks the {@linkplain #fencingToken fencing token} is safe through both.
 */
public final class Lease implements AutoCloseable {
  /** Most contended sections end sooner, and never pay for extending a handed-over grant. */
  private static final long EXTEND_SHORT_GRANT_AFTER = MILLISECONDS.toNanos(100);

  private final Engine engine;
  private final Claim claim;
  private final long fencingToken;
  private final long grantedAt;
  private final Scheduler.Alarm alarm;

  private final ReentrantLock guard = new ReentrantLock();

  /** Null while held. It never goes back to null. */
  private volatile @Nullable Reason end;

  private volatile long deadline;
  private boolean deadlineIsAtMost;
  private boolean renewing;
  private boolean releaseCalled;
  private @Nullable LockStoreException lastFailure;
  private @Nullable List<Consumer<LeaseLostException>> listeners;

  /** A renewal on its way to the store. */
  record Request(Lease lease, long sentAt, long asked) {}

  Lease(Engine engine, Claim claim, Grant grant, long grantedAt) {
    this.engine = engine;
    this.claim = claim;
    this.fencingToken = grant.fencingToken();
    this.grantedAt = grantedAt;
    this.deadline = grant.deadline();
    this.deadlineIsAtMost = claim.terms().reachesAtMost(0, grant.lasts());
    this.alarm = engine.scheduler.alarm(this::ring);
  }

  /** The lock's name. */
  public String name() {
    return claim.name();
  }

  /**
   * A number above that of every earlier holder of this name. Send it with each write, and have the
   * resource refuse any token below the highest it has seen. Tokens of different backends are not
   * comparable.
   */
  public long fencingToken() {
    return fencingToken;
  }

  /**
   * Whether the lease can be relied on at this moment. Does no I/O. It turns false before the store
   * lets the lock lapse, and stays false. A lock that was deleted is noticed at the next renewal.
   */
  public boolean isValid() {
    if (engine.scheduler.now() < deadline) {
      return end == null;
    }
    guard.lock();
    try {
      return stillHeld();
    } finally {
      guard.unlock();
    }
  }

  /** Throws {@link LeaseLostException} unless the lease {@linkplain #isValid is valid}. */
  public void ensureValid() {
    if (!isValid()) {
      throw loss();
    }
  }

  /**
   * Calls the listener once if the lease is lost, on a thread where it may block. If the lease is
   * already lost, it is called at once on this thread. What it throws is logged.
   */
  public void onLost(Consumer<LeaseLostException> listener) {
    Objects.requireNonNull(listener, "listener");
    guard.lock();
    try {
      if (stillHeld() || !isLost()) {
        if (listeners == null) {
          listeners = new ArrayList<>(1);
        }
        listeners.add(listener);
        return;
      }
    } finally {
      guard.unlock();
    }
    Events.callListener(() -> listener.accept(loss()));
  }

  /**
   * Gives up the lock, in one request. Returns false if the lease was lost before this call, so
   * that the work may not have been protected to its end.
   *
   * <p>If the store cannot be reached, the work was still protected: this returns true, and the
   * release is retried in the background. It works on an interrupted thread and keeps the flag.
   * Calling it again repeats the answer.
   */
  public boolean release() {
    releaseOnce();
    return !isLost();
  }

  /** Like {@link #release}, but throws {@link LeaseLostException}. Once released, does nothing. */
  @Override
  public void close() {
    if (releaseOnce() && isLost()) {
      throw loss();
    }
  }

  @Override
  public String toString() {
    return "Lease on '" + name() + "' with token " + fencingToken;
  }

  Claim claim() {
    return claim;
  }

  /** Starts the watchdog on a new lease. */
  void watch(Grant grant) {
    long due = grant.sentAt() + Math.min(claim.terms().renewEvery(), grant.lasts() / 3);
    if (grant.lasts() < claim.terms().ask(0)) {
      due = Math.min(due, grantedAt + EXTEND_SHORT_GRANT_AFTER);
    }
    guard.lock();
    try {
      if (end == null) {
        alarm.set(due);
      }
    } finally {
      guard.unlock();
    }
  }

  /** The renewal to send now, or null if the lease has ended. */
  @Nullable Request beginRenewal() {
    guard.lock();
    try {
      long now = engine.scheduler.now();
      return stillHeld() ? new Request(this, now, claim.terms().ask(now - grantedAt)) : null;
    } finally {
      guard.unlock();
    }
  }

  void renewalAnswered(Request request, boolean stillOurs) {
    guard.lock();
    try {
      if (!stillHeld()) {
        return; // Too late to rescue a lost lease, and no news about a released one.
      }
      if (!stillOurs) {
        lose(Reason.GONE);
        return;
      }
      deadline = Math.max(deadline, Terms.deadline(request.sentAt, request.asked));
      deadlineIsAtMost = claim.terms().reachesAtMost(request.sentAt - grantedAt, request.asked);
      lastFailure = null;
      renewAgainAt(request.sentAt + claim.terms().renewEvery());
    } finally {
      guard.unlock();
    }
  }

  void renewalFailed(LockStoreException failure) {
    guard.lock();
    try {
      if (end == null) {
        lastFailure = failure;
        renewAgainAt(engine.scheduler.now() + claim.terms().retryEvery());
      }
    } finally {
      guard.unlock();
    }
  }

  /** The store says that it no longer has this lock. */
  void gone() {
    guard.lock();
    try {
      if (stillHeld()) {
        lose(Reason.GONE);
      }
    } finally {
      guard.unlock();
    }
  }

  private void renewAgainAt(long time) {
    renewing = false;
    alarm.set(Math.min(time, deadline));
  }

  private void ring() {
    guard.lock();
    try {
      if (!stillHeld()) {
        return;
      }
      alarm.set(deadline); // The renewal may never come back.
      if (renewing) {
        return;
      }
      renewing = true;
    } finally {
      guard.unlock();
    }
    engine.watchdog.renew(this);
  }

  /** Returns whether this was the first release. */
  private boolean releaseOnce() {
    boolean wasHeld;
    guard.lock();
    try {
      if (releaseCalled) {
        return false;
      }
      releaseCalled = true;
      wasHeld = stillHeld();
      if (wasHeld) {
        endAs(Reason.RELEASED); // Before the request: the store may let the next holder in at once.
      }
    } finally {
      guard.unlock();
    }
    if (wasHeld) {
      releaseHeld();
    } else if (end == Reason.NOT_RENEWED) {
      engine.releases.releaseLost(claim, grantedAt); // A renewal may have landed unanswered.
    }
    return true;
  }

  private void releaseHeld() {
    long held = engine.scheduler.now() - grantedAt;
    try {
      if (engine.releases.releaseFindsGone(claim, grantedAt, deadline)) {
        guard.lock();
        try {
          end = Reason.GONE;
          tellLoss();
        } finally {
          guard.unlock();
        }
      } else {
        engine.events.released(name(), held);
      }
    } finally {
      engine.leave();
    }
  }

  /** Under the guard: ends a lease that is past its deadline, and says whether it is still held. */
  private boolean stillHeld() {
    if (end == null && engine.scheduler.now() >= deadline) {
      lose(deadlineIsAtMost ? Reason.HOLD_AT_MOST : Reason.NOT_RENEWED);
    }
    return end == null;
  }

  private void lose(Reason reason) {
    endAs(reason);
    if (claim.terms().interruptOnLoss() && !releaseCalled) {
      claim.thread().interrupt(); // Under the guard, so never after a release.
    }
    tellLoss();
    engine.scheduler.release(engine::leave); // The last to leave closes the store, which is I/O.
  }

  private void endAs(Reason reason) {
    end = reason;
    alarm.cancel();
    engine.ended(this);
  }

  private void tellLoss() {
    if (listeners != null) {
      listeners.forEach(listener -> engine.events.tell(() -> listener.accept(loss())));
      listeners = null;
    }
    engine.events.lost(engine.scheduler.now() - grantedAt, this::loss);
  }

  private boolean isLost() {
    Reason reason = end;
    return reason != null && reason != Reason.RELEASED;
  }

  /** A new exception each time: try-with-resources cannot add one to itself as suppressed. */
  private LeaseLostException loss() {
    Reason reason = Objects.requireNonNull(end);
    return new LeaseLostException(
        name(), reason, reason == Reason.NOT_RENEWED ? lastFailure : null);
  }
}
