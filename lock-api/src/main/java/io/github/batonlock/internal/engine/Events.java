package io.github.batonlock.internal.engine;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tells listeners and the log what happened, and catches what a listener throws. */
final class Events {
  static final System.Logger LOG = System.getLogger("io.github.batonlock");

  private final List<LockListener> listeners;
  private final Scheduler scheduler;
  private final RateLimitedLog lossWarnings;
  private final RateLimitedLog failureWarnings;

  Events(List<LockListener> listeners, Scheduler scheduler) {
    this.listeners = List.copyOf(listeners);
    this.scheduler = scheduler;
    this.lossWarnings = new RateLimitedLog(20, scheduler);
    this.failureWarnings = new RateLimitedLog(1, scheduler);
  }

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

  /** Does not block. */
  void lost(long held, Supplier<LeaseLostException> loss) {
    onListenerThread(
        listener -> {
          LeaseLostException lost = loss.get();
          listener.onLost(lost.name(), Duration.ofNanos(held), lost);
        });
    lossWarnings.warn(() -> loss.get().getMessage());
  }

  /** A failure that no caller will see, so it is also logged. Does not block. */
  void failedUnseen(String verb, String name, LockStoreException failure) {
    onListenerThread(listener -> listener.onStoreFailure(name, failure));
    failureWarnings.warn(
        () -> "Could not " + verb + " '" + name + "'; trying again. " + failure.getMessage());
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

  private void onThisThread(Consumer<LockListener> event) {
    for (LockListener listener : listeners) {
      callListener(() -> event.accept(listener));
    }
  }

  private void onListenerThread(Consumer<LockListener> event) {
    for (LockListener listener : listeners) {
      tell(() -> event.accept(listener));
    }
  }
}
