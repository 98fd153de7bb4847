package io.github.batonlock.internal;

import java.time.Duration;

/** What one {@code Locks} is doing now, for gauges. No method does I/O. */
public interface Activity {
  /** A {@code LockListener} that is also this is given the activity once, as the locks open. */
  interface Watcher {
    void watch(Activity activity);
  }

  /** The calls that have asked for a lock and have no outcome yet. */
  int waiters();

  /** The age of the oldest valid lease, or zero if there is none. It looks at each lease. */
  Duration oldestHold();
}
