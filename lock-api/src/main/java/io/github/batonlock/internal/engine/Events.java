package io.github.batonlock.internal.engine;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tells listeners and the log what happened, and catches what a listener throws. */
final class Events {
  static final System.Logger LOG = System.getLogger("io.github.batonlock");

  private static final int MAX_UNTOLD_FAILURES = 10_000;

  private final List<LockListener> listeners;
  private final Scheduler scheduler;
  private final RateLimitedLog leaseWarnings;
  private final RateLimitedLog failureWarnings;
  private final RateLimitedLog waitWarnings;
  private final RateLimitedLog listenerWarnings;
  private final RateLimitedLog electionWarnings;

  /**
   * An outage causes failures without end. They take turns on one thread, so that a slow listener
   * cannot use up the threads that tell of losses.
   */
  private final Queue<Runnable> untoldFailures = new ConcurrentLinkedQueue<>();

  private final AtomicInteger untold = new AtomicInteger();

  Events(List<LockListener> listeners, Scheduler scheduler) {
    this.listeners = List.copyOf(listeners);
    this.scheduler = scheduler;
    this.leaseWarnings = new RateLimitedLog(20, scheduler);
    this.failureWarnings = new RateLimitedLog(1, scheduler);
    this.waitWarnings = new RateLimitedLog(1, scheduler);
    this.listenerWarnings = new RateLimitedLog(1, scheduler);
    this.electionWarnings = new RateLimitedLog(3, scheduler);
  }

  // These four call the listeners on this thread.

  void acquired(String name, long waited) {
    onThisThread(listener -> listener.onAcquired(name, Duration.ofNanos(waited)));
  }

  void busy(String name, long waited) {
    onThisThread(listener -> listener.onBusy(name, Duration.ofNanos(waited)));
  }

  void released(String name, long held) {
    onThisThread(listener -> listener.onReleased(name, Duration.ofNanos(held)));
  }

  void failed(String name, LockStoreException failure) {
    onThisThread(listener -> listener.onStoreFailure(name, failure));
  }

  // The rest do not block.

  void lost(long held, Supplier<LeaseLostException> loss) {
    for (LockListener listener : listeners) {
      tell(
          () -> {
            LeaseLostException lost = loss.get();
            listener.onLost(lost.name(), Duration.ofNanos(held), lost);
          });
    }
    leaseWarnings.warn(() -> loss.get().getMessage());
  }

  void threadEnded(String name, String thread) {
    leaseWarnings.warn(
        () ->
            "The thread '"
                + thread
                + "' ended while it held '"
                + name
                + "', so the lock is given up. Call unlock() in a finally block.");
  }

  /** A failure that no caller will see. */
  void failedInBackground(String name, LockStoreException failure) {
    if (listeners.isEmpty()) {
      return;
    }
    if (untold.get() >= MAX_UNTOLD_FAILURES) {
      listenerWarnings.warn(
          () -> "onStoreFailure is too slow, so it is not told of every failure.");
      return;
    }
    untoldFailures.add(() -> failed(name, failure));
    if (untold.getAndIncrement() == 0) {
      scheduler.tell(this::tellFailures);
    }
  }

  /** A renewal or a release failed, and will be tried again. */
  void retrying(String verb, String name, LockStoreException failure) {
    failedInBackground(name, failure);
    failureWarnings.warn(
        () -> "Could not " + verb + " '" + name + "'; trying again. " + failure.getMessage());
  }

  /** A wait goes on through a failure, which it would otherwise hide for as long as it lasts. */
  void stillWaiting(String name, LockStoreException failure) {
    waitWarnings.warn(
        () -> "Still waiting for '" + name + "', as the store is failing. " + failure.getMessage());
  }

  /** An election has no caller to throw to. */
  void electionFailed(String what, Throwable failure) {
    electionWarnings.warn(() -> what + ". Unless closed, the election stands again.", failure);
  }

  /** Runs the user's code on a listener thread. */
  void tell(Runnable call) {
    scheduler.tell(() -> callListener(call));
  }

  static void callListener(Runnable call) {
    try {
      call.run();
    } catch (Throwable e) {
      LOG.log(Level.WARNING, "A lock listener threw; the lock is not affected.", e);
    }
  }

  private void tellFailures() {
    do {
      untoldFailures.remove().run();
    } while (untold.decrementAndGet() > 0);
  }

  private void onThisThread(Consumer<LockListener> event) {
    for (LockListener listener : listeners) {
      callListener(() -> event.accept(listener));
    }
  }
}
