package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.Printable;
import io.github.batonlock.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells listeners and the log what happened, and catches what a listener throws. */
final class Events {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");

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

  // These log and call the listeners on this thread.

  void acquired(Holding holding, long waited) {
    String name = holding.name();
    if (LOG.isLoggable(Level.DEBUG)) {
      debug(
          holding.threadName(),
          "acquired '%s' after %d ms, with token %d.",
          name,
          millis(waited),
          holding.fencingToken());
    }
    onThisThread(listener -> listener.onAcquired(name, Duration.ofNanos(waited)));
  }

  void busy(Waiter waiter, long waited, @Nullable String holder) {
    String name = waiter.name;
    if (LOG.isLoggable(Level.DEBUG)) {
      debug(
          waiter.threadName,
          "skipped '%s': still busy after %d ms.%s",
          name,
          millis(waited),
          Answer.describe(holder));
    }
    onThisThread(listener -> listener.onBusy(name, Duration.ofNanos(waited)));
  }

  void released(Holding holding, long held, long restOfMinimum) {
    String name = holding.name();
    if (LOG.isLoggable(Level.DEBUG)) {
      long rest = millis(restOfMinimum);
      String stays = rest > 0 ? " It stays taken for " + rest + " ms more, for holdAtLeast." : "";
      debug(holding.threadName(), "released '%s' after %d ms.%s", name, millis(held), stays);
    }
    onThisThread(listener -> listener.onReleased(name, Duration.ofNanos(held)));
  }

  void elected(Holding holding) {
    if (LOG.isLoggable(Level.DEBUG)) {
      debug(holding.threadName(), "leads '%s', having won the election.", holding.name());
    }
  }

  void failed(String name, LockStoreException failure) {
    onThisThread(listener -> listener.onStoreFailure(name, failure));
  }

  // The rest do not block.

  void lost(String thread, long held, Supplier<LeaseLostException> loss) {
    for (LockListener listener : listeners) {
      tell(
          () -> {
            LeaseLostException lost = loss.get();
            listener.onLost(lost.name(), Duration.ofNanos(held), lost);
          });
    }
    leaseWarnings.warn(
        () ->
            loss.get().getMessage() + " " + about(thread, "had held it for %d ms.", millis(held)));
  }

  void threadEnded(String name, String thread) {
    leaseWarnings.warn(
        () ->
            about(
                thread,
                "ended while it held '%s', so the lock is given up. Call unlock() in a finally block.",
                name));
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
      warn("A lock listener threw; the lock is not affected.", e);
    }
  }

  static void warn(String message) {
    warn(message, null);
  }

  static void warn(String message, @Nullable Throwable thrown) {
    log(Level.WARNING, message, thrown);
  }

  /** A log that throws must not come between a caller and its lease, or stop a close halfway. */
  private static void log(Level level, String message, @Nullable Throwable thrown) {
    try {
      LOG.log(level, message, thrown);
    } catch (RuntimeException brokenLog) {
      // There is nowhere left to report it.
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private static void debug(String thread, String format, Object... values) {
    log(Level.DEBUG, about(thread, format, values), null);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String about(String thread, String format, Object... values) {
    return "The thread '"
        + Printable.of(thread)
        + "' "
        + String.format(Locale.ROOT, format, values);
  }

  private static long millis(long nanos) {
    return NANOSECONDS.toMillis(nanos);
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
