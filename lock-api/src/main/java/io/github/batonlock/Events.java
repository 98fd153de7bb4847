package io.github.batonlock;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tells listeners and the log what happened, and keeps their faults away from the engine. */
final class Events {
  static final System.Logger LOG = System.getLogger("io.github.batonlock");
  private static final long WARN_EVERY = SECONDS.toNanos(10);

  private final List<LockListener> listeners;
  private final Scheduler scheduler;
  private final AtomicLong nextWarning = new AtomicLong();

  Events(List<LockListener> listeners, Scheduler scheduler) {
    this.listeners = List.copyOf(listeners);
    this.scheduler = scheduler;
  }

  void acquired(String name, long waited) {
    here(listener -> listener.onAcquired(name, Duration.ofNanos(waited)));
  }

  void busy(String name, long waited) {
    here(listener -> listener.onBusy(name, Duration.ofNanos(waited)));
  }

  void released(String name, long held) {
    here(listener -> listener.onReleased(name, Duration.ofNanos(held)));
  }

  void failed(String name, LockStoreException failure) {
    here(listener -> listener.onStoreFailure(name, failure));
  }

  /** Does not block. */
  void lost(long held, Supplier<LeaseLostException> loss) {
    elsewhere(
        listener -> {
          LeaseLostException lost = loss.get();
          listener.onLost(lost.name(), Duration.ofNanos(held), lost);
        });
    tell(() -> LOG.log(Level.WARNING, loss.get().getMessage()));
  }

  /**
   * A failure that no caller will see, so it is also logged, though not in floods. Does not block.
   */
  void failedUnseen(String verb, String name, LockStoreException failure) {
    elsewhere(listener -> listener.onStoreFailure(name, failure));
    long now = scheduler.now();
    long due = nextWarning.get();
    if (now >= due && nextWarning.compareAndSet(due, now + WARN_EVERY)) {
      String message = "Could not " + verb + " '" + name + "'; trying again. ";
      tell(() -> LOG.log(Level.WARNING, message + failure.getMessage()));
    }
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

  private void here(Consumer<LockListener> event) {
    for (LockListener listener : listeners) {
      callListener(() -> event.accept(listener));
    }
  }

  private void elsewhere(Consumer<LockListener> event) {
    for (LockListener listener : listeners) {
      tell(() -> event.accept(listener));
    }
  }
}
