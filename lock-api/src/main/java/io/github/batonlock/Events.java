package io.github.batonlock;

import io.github.batonlock.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells listeners and the log what happened, and keeps their faults away from the engine. */
final class Events {
  static final System.Logger LOG = System.getLogger("io.github.batonlock");

  private final List<LockListener> listeners;
  private final Scheduler scheduler;
  private final Ration lossWarnings = new Ration(20);
  private final Ration failureWarnings = new Ration(1);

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
    warn(lossWarnings, () -> loss.get().getMessage());
  }

  /** A failure that no caller will see, so it is also logged. Does not block. */
  void failedUnseen(String verb, String name, LockStoreException failure) {
    elsewhere(listener -> listener.onStoreFailure(name, failure));
    warn(
        failureWarnings,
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

  /** Decided before a job is queued: a flood of jobs that block on the log would grow the pool. */
  private void warn(Ration ration, Supplier<@Nullable String> message) {
    String note = ration.take(scheduler.now());
    if (note != null) {
      tell(() -> LOG.log(Level.WARNING, message.get() + note));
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
