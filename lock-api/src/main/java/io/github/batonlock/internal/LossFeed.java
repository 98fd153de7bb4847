package io.github.batonlock.internal;

import io.github.batonlock.internal.time.Scheduler;
import java.util.function.Consumer;

/** The ability to report a lock taken from its holder without waiting for the next renewal. */
public interface LossFeed {
  /**
   * Registers the engine, to be called with the owner id. When that call returns the lease is
   * invalid, and its listeners have been given to {@link Scheduler#tell}.
   */
  void onLoss(Consumer<String> engine);
}
