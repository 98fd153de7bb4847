package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call that wants a lock, from its start to its outcome. It holds no thread. A {@link Keeper}
 * decides the outcome, and a subclass takes it to the caller.
 */
abstract class Waiter {
  /** A {@link Line} or a {@link LastTry}. Called under the line's guard. */
  interface Keeper {
    void timeUp(Waiter waiter);

    /** The caller is gone, and needs no outcome. */
    void withdraw(Waiter waiter);
  }

  /** How a wait ended. */
  sealed interface Outcome {}

  record Acquired(Holding holding) implements Outcome {}

  /** For the holder, see {@link Answer}. */
  record Busy(@Nullable String holder) implements Outcome {}

  /** If {@code sameInstance}, others get that exception too, and listeners hear of it elsewhere. */
  record Failed(LockStoreException failure, boolean sameInstance) implements Outcome {}

  record Closed() implements Outcome {}

  static final Outcome CLOSED = new Closed();

  final String name;
  final Terms terms;
  final Want want;
  final long startedAt;
  final long endsAt;
  final String threadName = Thread.currentThread().getName();

  /** The thread that is blocked in the call. Null for a future. */
  final @Nullable Thread thread;

  /** Its order of arrival in its line. */
  long number;

  /**
   * The place whose first request the caller is sending itself. The two stay together until the
   * answer, because the caller cannot work under any other grant while it is blocked.
   */
  @Nullable Place ownPlace;

  private final Scheduler scheduler;
  private @Nullable Guard guard;
  private @Nullable Runnable afterLeaving;
  private @Nullable Keeper keeper;
  private Scheduler.@Nullable Alarm alarm;
  private long endedAt;
  private volatile @Nullable Outcome outcome;

  Waiter(String name, Terms terms, long wait, @Nullable Thread thread, Scheduler scheduler) {
    this.name = name;
    this.terms = terms;
    this.want = new Want(terms.ask(0), terms.limit());
    this.thread = thread;
    this.scheduler = scheduler;
    this.startedAt = scheduler.now();
    this.endsAt = startedAt + wait;
  }

  /** Whether the caller has been interrupted or has cancelled, and is about to withdraw. */
  abstract boolean hasGivenUp();

  /** There is an outcome now. Does not block. */
  abstract void wake();

  final boolean isSingleTry() {
    return endsAt == startedAt;
  }

  /** The waiter is under this guard from now on. The action runs once, when it leaves. */
  final void enter(Guard guard, Runnable afterLeaving) {
    this.guard = guard;
    this.afterLeaving = afterLeaving;
  }

  final void keptBy(Keeper keeper) {
    this.keeper = keeper;
  }

  final boolean isKeptBy(Keeper other) {
    return other.equals(keeper);
  }

  /** Has its keeper told that the time is up, at that time. */
  final void timeUpAt(long time) {
    if (alarm == null) {
      alarm = scheduler.alarm(() -> tellKeeper(true));
    }
    alarm.set(time);
  }

  /** Under the guard: ends the wait, and wakes the driver. */
  final void finish(Outcome result) {
    settle(result);
    Objects.requireNonNull(guard).afterwards(this::wake);
  }

  /** Ends the wait. The caller has to take the outcome to the driver. */
  final void settle(Outcome result) {
    leave();
    endedAt = scheduler.now();
    outcome = result;
  }

  /** Ends the wait without an outcome. */
  final void leave() {
    keeper = null;
    if (alarm != null) {
      alarm.cancel();
    }
    if (afterLeaving != null) {
      afterLeaving.run();
      afterLeaving = null;
    }
  }

  /** Leaves the line, unless there is an outcome already. */
  final void withdraw() {
    if (outcome == null) {
      tellKeeper(false);
    }
  }

  final @Nullable Outcome outcome() {
    return outcome;
  }

  /** Tells the listeners of the outcome, on this thread. Throws if the wait failed. */
  final Answer report(Events events) {
    Outcome result = outcome;
    if (result instanceof Acquired acquired) {
      events.acquired(acquired.holding, endedAt - startedAt);
      return new Answer(acquired.holding, null);
    }
    if (result instanceof Failed failed) {
      if (failed.sameInstance) {
        throw Failures.copyOf(failed.failure);
      }
      events.failed(name, failed.failure);
      throw failed.failure;
    }
    if (result instanceof Busy busy) {
      events.busy(this, endedAt - startedAt, busy.holder);
      return new Answer(null, busy.holder);
    }
    throw Lifetime.closed();
  }

  private void tellKeeper(boolean timeUp) {
    if (guard != null) {
      guard.run(
          () -> {
            if (keeper != null && timeUp) {
              keeper.timeUp(this);
            } else if (keeper != null) {
              keeper.withdraw(this);
            }
          });
    }
  }
}
