package io.github.batonlock;

import java.time.Duration;

/**
 * Sees what the locks of one {@link Locks} do, for metrics and logs.
 *
 * <p>Each acquired lease ends in exactly one call of {@link #onReleased} or {@link #onLost}. Losses
 * and background failures arrive on a listener thread. The rest arrive on the thread that made the
 * call, or for an asynchronous call on the thread that completes its future. What a listener throws
 * is logged and changes nothing.
 */
public interface LockListener {
  /** A lease was granted. */
  default void onAcquired(String name, Duration waited) {}

  /** A call ended without the lock, because someone else held it. */
  default void onBusy(String name, Duration waited) {}

  /** A lease was released while it was valid. */
  default void onReleased(String name, Duration held) {}

  /** A lease ended early. */
  default void onLost(String name, Duration held, LeaseLostException loss) {}

  /**
   * One request to the store failed, whether or not a later try makes up for it. Background
   * failures are told one at a time, and are left out while 10,000 are waiting to be told.
   */
  default void onStoreFailure(String name, LockStoreException failure) {}
}
