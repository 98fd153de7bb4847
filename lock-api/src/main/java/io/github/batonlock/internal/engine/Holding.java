package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The state behind one {@link io.github.batonlock.Lease}, whose Javadoc describes the public
 * methods. It starts as held, and ends once: as released, or as lost for some reason.
 */
public final class Holding {
  /**
   * A handed-over grant can be shorter than the lease, and is then renewed after this time. Most
   * contended sections end sooner, and so save that request.
   */
  private static final long EXTEND_SHORT_GRANT_AFTER = MILLISECONDS.toNanos(100);

  private final Engine engine;
  private final Claim claim;
  private final long fencingToken;
  private final long grantedAt;
  private final Scheduler.Alarm alarm;

  private final ReentrantLock guard = new ReentrantLock();

  /** Why the lease ended, or null while it is held. It never goes back to null. */
  private volatile @Nullable Reason end;

  private volatile long deadline;
  private boolean deadlineIsAtMost;
  private boolean renewing;
  private boolean releaseCalled;
  private @Nullable LockStoreException lastFailure;
  private @Nullable List<Consumer<LeaseLostException>> listeners;

  /** A renewal on its way to the store. */
  record Request(Holding holding, long sentAt, long asked) {}

  Holding(Engine engine, Claim claim, Grant grant, long grantedAt) {
    this.engine = engine;
    this.claim = claim;
    this.fencingToken = grant.fencingToken();
    this.grantedAt = grantedAt;
    this.deadline = grant.deadline();
    this.deadlineIsAtMost = claim.terms().reachesAtMost(0, grant.lasts());
    this.alarm = engine.scheduler.alarm(this::ring);
  }

  public String name() {
    return claim.name();
  }

  public long fencingToken() {
    return fencingToken;
  }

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

  public void ensureValid() {
    if (!isValid()) {
      throw loss();
    }
  }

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

  public boolean release() {
    releaseOnce();
    return !isLost();
  }

  public void close() {
    if (releaseOnce() && isLost()) {
      throw loss();
    }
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
        // Before the request is sent, because the store may let the next holder in at once.
        endAs(Reason.RELEASED);
      }
    } finally {
      guard.unlock();
    }
    if (wasHeld) {
      releaseHeld();
    } else if (end == Reason.NOT_RENEWED) {
      // The store may have run a renewal whose answer was lost, and so still hold the lock.
      engine.releases.releaseLost(claim, grantedAt);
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
    // On another thread, because the last user to leave closes the store, which may block.
    engine.scheduler.release(engine::leave);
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
    return engine.losses.create(name(), reason, reason == Reason.NOT_RENEWED ? lastFailure : null);
  }
}
