package io.github.batonlock.internal.engine;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state behind one {@link io.github.batonlock.Lease}, whose Javadoc describes the public
 * methods. It starts as held, and ends once: as released, or as lost for some reason. It sends no
 * request; {@link Watchdog} and {@link Releases} do, and tell it the answers.
 */
public final class Holding {
  /** Hears of a holding's life. No method blocks. */
  interface Observer {
    /** The time that was given to {@link #wakeAt} has come, and the lease is still held. */
    void due(Holding holding);

    void ended(Holding holding);

    void lost(Holding holding, List<Consumer<LeaseLostException>> listeners);

    LeaseLostException exception(
        String name, Reason reason, @Nullable Throwable cause, String hint);
  }

  /** What a release has to do. */
  enum Duty {
    /** The lease was valid until now, so the lock has to be freed. */
    FREE,
    /** The lease was lost, but the store may have run a renewal whose answer never came. */
    CLEAN_UP,
    /** The lease was lost, and the lock with it. */
    NONE,
    /** An earlier release has done it all. */
    REPEAT
  }

  /** A renewal on its way to the store. */
  record Request(Holding holding, long sentAt, long asked) {}

  final Claim claim;
  final Terms terms;
  final long grantedAt;

  /** The thread that acquired it. Null if it came in a future. */
  final @Nullable Thread thread;

  private final Guard guard = new Guard();
  private final long fencingToken;
  private final Scheduler scheduler;
  private final Observer observer;
  private final Scheduler.Alarm alarm;

  /** Why the lease ended, or null while it is held. It never goes back to null. */
  private volatile @Nullable Reason end;

  private volatile long deadline;
  private volatile String threadName;
  private volatile @Nullable Runnable afterThreadEnds;
  private @Nullable Thread toInterrupt;
  private boolean deadlineIsAtMost;
  private boolean due;
  private boolean releaseCalled;
  private int renewalsOut;
  private @Nullable Runnable afterRenewals;
  private @Nullable LockStoreException lastFailure;
  private @Nullable List<Consumer<LeaseLostException>> listeners;

  Holding(Claim claim, Grant grant, Waiter waiter, Scheduler scheduler, Observer observer) {
    this.claim = claim;
    this.terms = waiter.terms;
    this.thread = waiter.thread;
    this.threadName = waiter.threadName;
    this.toInterrupt = terms.interruptOnLoss() ? thread : null;
    this.scheduler = scheduler;
    this.observer = observer;
    this.fencingToken = grant.fencingToken();
    this.grantedAt = scheduler.now();
    this.deadline = grant.deadline();
    this.deadlineIsAtMost = terms.reachesAtMost(0, grant.lasts());
    this.alarm = scheduler.alarm(this::ring);
  }

  public String name() {
    return claim.name();
  }

  public long fencingToken() {
    return fencingToken;
  }

  public boolean isValid() {
    return scheduler.now() < deadline ? end == null : guard.get(this::stillHeld);
  }

  public void ensureValid() {
    if (!isValid()) {
      throw loss();
    }
  }

  public void onLost(Consumer<LeaseLostException> listener) {
    Objects.requireNonNull(listener, "listener");
    guard.run(
        () -> {
          if (!stillHeld() && isLost()) {
            guard.afterwards(() -> Events.callListener(() -> listener.accept(loss())));
            return;
          }
          if (listeners == null) {
            listeners = new ArrayList<>(1);
          }
          listeners.add(listener);
        });
  }

  public boolean isLost() {
    Reason reason = end;
    return reason != null && reason != Reason.RELEASED;
  }

  /** A new exception each time: try-with-resources cannot add one to itself as suppressed. */
  public LeaseLostException loss() {
    return loss("");
  }

  LeaseLostException loss(String hint) {
    Reason reason = Objects.requireNonNull(end);
    return observer.exception(
        name(), reason, reason == Reason.NOT_RENEWED ? lastFailure : null, hint);
  }

  long deadline() {
    return deadline;
  }

  /** For the log: the thread that asked for the lease, or that runs a leader's task. */
  String threadName() {
    return threadName;
  }

  long heldFor() {
    return scheduler.now() - grantedAt;
  }

  /**
   * Only the acquiring thread can release this lease. If it ends first, the action is to be run.
   */
  void bindToThread(Runnable afterItEnds) {
    afterThreadEnds = afterItEnds;
  }

  /** Adds {@code interruptOnLoss} for that thread. If the lease is lost already, it does so now. */
  void interruptOnLoss(Thread worker) {
    guard.run(
        () -> {
          toInterrupt = worker;
          threadName = worker.getName();
          if (isLost()) {
            interruptUnlessReleased();
          }
        });
  }

  /** The action of {@link #bindToThread}, if that thread has ended. */
  @Nullable Runnable orphaned() {
    return afterThreadEnds == null || thread == null || thread.isAlive() ? null : afterThreadEnds;
  }

  /** Has the observer called once at that time, unless the lease ends first. */
  void wakeAt(long time) {
    guard.run(
        () -> {
          if (end == null) {
            due = true;
            alarm.set(Math.min(time, deadline));
          }
        });
  }

  /** The renewal to send now, or null if the lease has ended. Its outcome must be reported. */
  @Nullable Request beginRenewal() {
    return guard.<@Nullable Request>get(
        () -> {
          long now = scheduler.now();
          if (!stillHeld()) {
            return null;
          }
          renewalsOut++;
          return new Request(this, now, terms.ask(now - grantedAt));
        });
  }

  void renewalAnswered(Request request, boolean stillOurs) {
    guard.run(
        () -> {
          renewalEnded();
          if (!stillHeld()) {
            return; // Too late to rescue a lost lease, and no news about a released one.
          }
          if (!stillOurs) {
            lose(Reason.GONE);
            return;
          }
          deadline = Math.max(deadline, Terms.deadline(request.sentAt, request.asked));
          deadlineIsAtMost |= terms.reachesAtMost(request.sentAt - grantedAt, request.asked);
          lastFailure = null;
        });
  }

  void renewalFailed(LockStoreException failure) {
    guard.run(
        () -> {
          renewalEnded();
          if (end == null) {
            lastFailure = failure;
          }
        });
  }

  /** If renewals are on their way, makes an action and runs it when the last one has ended. */
  void afterRenewals(Supplier<Runnable> action) {
    guard.run(() -> afterRenewals = renewalsOut > 0 ? action.get() : null);
  }

  /** The store says that it no longer has this lock. */
  void gone() {
    guard.run(
        () -> {
          if (stillHeld()) {
            lose(Reason.GONE);
          }
        });
  }

  /** Ends the lease. After {@link Duty#FREE}, the caller has to end the claim's pass. */
  Duty beginRelease() {
    return guard.get(
        () -> {
          if (releaseCalled) {
            return Duty.REPEAT;
          }
          releaseCalled = true;
          if (stillHeld()) {
            // Before the request is sent, because the store may let the next holder in at once.
            endAs(Reason.RELEASED);
            return Duty.FREE;
          }
          return end == Reason.NOT_RENEWED ? Duty.CLEAN_UP : Duty.NONE;
        });
  }

  /** The release has found that the lock was lost before it. */
  void foundGone() {
    guard.run(
        () -> {
          end = Reason.GONE;
          tellLoss();
        });
  }

  private void ring() {
    guard.run(
        () -> {
          if (!stillHeld()) {
            return;
          }
          alarm.set(deadline); // The renewal may never come back.
          if (due) {
            due = false;
            guard.afterwards(() -> observer.due(this));
          }
        });
  }

  private void renewalEnded() {
    if (--renewalsOut == 0 && afterRenewals != null) {
      guard.afterwards(afterRenewals);
      afterRenewals = null;
    }
  }

  /** Under the guard: ends a lease that is past its deadline, and says whether it is still held. */
  private boolean stillHeld() {
    if (end == null && scheduler.now() >= deadline) {
      lose(deadlineIsAtMost ? Reason.HOLD_AT_MOST : Reason.NOT_RENEWED);
    }
    return end == null;
  }

  private void lose(Reason reason) {
    endAs(reason);
    interruptUnlessReleased();
    tellLoss();
    guard.afterwards(claim.pass()::endInBackground);
  }

  /** Under the guard, so never after a release. */
  private void interruptUnlessReleased() {
    if (toInterrupt != null && !releaseCalled) {
      toInterrupt.interrupt();
    }
  }

  private void endAs(Reason reason) {
    end = reason;
    alarm.cancel();
    observer.ended(this);
  }

  private void tellLoss() {
    observer.lost(this, listeners == null ? List.of() : listeners);
    listeners = null;
  }
}
