package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.time.Scheduler;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the store open for as long as it is used.
 *
 * <p>Whatever may still send a request has a {@link Pass}. An owner id keeps one pass from its
 * first request to its release. The {@code Locks} has one until it is closed. When the last pass
 * ends, the store and the scheduler are closed.
 */
final class Lifetime {
  /** How long pending releases may go on after a close. It matches a store's usual timeout. */
  private static final long GRACE = SECONDS.toNanos(2);

  private static final long OPEN = Long.MAX_VALUE;

  private final Scheduler scheduler;
  private final Runnable closeStore;
  private final AtomicLong passes = new AtomicLong(1);
  private final AtomicLong closedAt = new AtomicLong(OPEN);
  private final Pass ofLocks = new Pass();

  Lifetime(Scheduler scheduler, Runnable closeStore) {
    this.scheduler = scheduler;
    this.closeStore = closeStore;
  }

  static IllegalStateException closed() {
    return new IllegalStateException("This Locks is closed. Open another to take locks.");
  }

  /** A pass for a new call. Throws if the {@code Locks} is closed. */
  Pass admit() {
    Pass pass = isClosed() ? null : extend();
    if (pass == null) {
      throw closed();
    }
    return pass;
  }

  /** A pass for work that outlasts the {@code Locks}, or null if the store is closed already. */
  @Nullable Pass extend() {
    return passes.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0 ? new Pass() : null;
  }

  boolean isClosed() {
    return closedAt.get() != OPEN;
  }

  /** When to give up a release that has been pending since the given time. */
  long graceEnd(long pendingSince) {
    return isClosed() ? Math.max(closedAt.get(), pendingSince) + GRACE : Long.MAX_VALUE;
  }

  /** Refuses new work from now on. Returns false if it did so already. */
  boolean beginClosing() {
    return closedAt.compareAndSet(OPEN, scheduler.now());
  }

  /** Waits, for the grace at most, until only the open leases have passes. */
  void awaitPendingWork(LongSupplier openLeases) {
    boolean interrupted = false;
    while (passes.get() - openLeases.getAsLong() > 1 && scheduler.now() < graceEnd(0)) {
      interrupted |= Thread.interrupted();
      scheduler.sleep(MILLISECONDS.toNanos(2));
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  void finishClosing() {
    ofLocks.end();
  }

  private void shutDown() {
    scheduler.close();
    closeStore.run();
  }

  /** The right to use the store. Ending it twice is harmless. */
  final class Pass {
    private final AtomicBoolean ended = new AtomicBoolean();

    /** If this is the last pass, the store is closed on this thread, which may block. */
    void end() {
      if (endsLast()) {
        shutDown();
      }
    }

    /** Like {@link #end}, for a thread that must not block. */
    void endInBackground() {
      if (endsLast()) {
        scheduler.request(Lifetime.this::shutDown);
      }
    }

    private boolean endsLast() {
      return !ended.getAndSet(true) && passes.decrementAndGet() == 0;
    }
  }
}
