package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Drives a wait for a caller that blocks. */
final class BlockingWait extends Waiter {
  private final Scheduler.Signal done;

  BlockingWait(String name, Terms terms, long wait, Scheduler scheduler) {
    super(name, terms, wait, Thread.currentThread(), scheduler);
    this.done = scheduler.signal();
  }

  /** One request, which an interrupt does not end. */
  Answer tryOnce(Lines lines, Events events) {
    lines.add(this);
    done.awaitUninterruptibly();
    return report(events);
  }

  /**
   * The answer has no lease if the lock was busy to the end, or the wait was {@linkplain #callOff
   * called off}. A lease that came before an interrupt was noticed is returned, with the flag still
   * set.
   */
  Answer await(Lines lines, Holdings holdings, Events events) throws InterruptedException {
    lines.add(this);
    if (outcome() == null && !isSingleTry() && holdings.isKeptOutByOwnLease(name, terms)) {
      Events.warn("Waiting for '" + name + "'. " + Holdings.SELF_WAIT_HINT);
    }
    done.await();
    withdraw();
    Outcome outcome = outcome();
    if ((outcome == null || outcome instanceof Failed) && Thread.currentThread().isInterrupted()) {
      throw interrupted(outcome instanceof Failed failed ? failed.failure() : null);
    }
    return outcome == null ? new Answer(null, null) : report(events);
  }

  /**
   * Ends {@link #await} with no outcome, unless it has one. Any thread may call it, at any time.
   */
  void callOff() {
    done.raise();
  }

  /** A grant that the caller's own request brought is returned in spite of an interrupt. */
  @Override
  boolean hasGivenUp() {
    return !Thread.currentThread().equals(thread) && Objects.requireNonNull(thread).isInterrupted();
  }

  @Override
  void wake() {
    done.raise();
  }

  private InterruptedException interrupted(@Nullable LockStoreException cause) {
    Thread.interrupted();
    InterruptedException e =
        new InterruptedException("Interrupted while acquiring '" + name + "'.");
    e.initCause(cause);
    return e;
  }
}
