package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.jdbc.internal.connection.Failures;
import io.github.batonlock.jdbc.internal.connection.Poolers;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/**
 * On PostgreSQL, listens for releases while callers wait, on one thread and one connection. They
 * poll all the same, so whatever goes wrong here only makes them slower.
 */
final class ReleaseListener {
  private static final Duration AFTER_LAST_POLL = Duration.ofSeconds(5);

  /** A pool cannot retire a connection that is out, and may report it as a leak. */
  private static final Duration LONGEST_LOAN = Duration.ofSeconds(10);

  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(2);
  private static final Duration PAUSE_IF_UNFIT = Duration.ofMinutes(1);
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(1);
  private static final Duration TICK = Duration.ofMillis(20);

  private final Sessions sessions;
  private final Watches watches = new Watches();

  /** Taken for as long as the thread runs. */
  private final Semaphore idle = new Semaphore(1);

  private volatile Deadline wantedUntil = Deadline.after(Duration.ZERO);
  private volatile Deadline pausedUntil = wantedUntil;
  private volatile boolean closed;

  ReleaseListener(Sessions sessions) {
    this.sessions = sessions;
  }

  /** See {@link io.github.batonlock.internal.ReleaseFeed#watch}. */
  void watch(String name, Runnable wake) {
    if (closed || !sessions.areOnPostgres() || !pausedUntil.hasPassed()) {
      return;
    }
    wantedUntil = Deadline.after(AFTER_LAST_POLL);
    watches.add(name, wake);
    if (idle.tryAcquire()) {
      Threads.daemon("jdbc-listen", this::listenWhileWanted).start();
    }
  }

  /** Waits until the connection is back in its pool. */
  void close() {
    closed = true;
    try {
      Deadline.after(LONGEST_CLOSE).acquire(idle);
      idle.release();
    } catch (IOException silentNetwork) {
      // The thread gives the connection back when its request has timed out.
    }
  }

  private void listenWhileWanted() {
    try {
      while (isWanted()) {
        if (!sessions.lend(this::listenForAWhile)) {
          pausedUntil = Deadline.after(PAUSE_IF_UNFIT);
        }
      }
    } catch (SQLException | LockStoreException | LinkageError e) {
      pausedUntil = Deadline.after(PAUSE_AFTER_FAILURE);
      SqlLockStore.LOG.log(Level.DEBUG, "Cannot listen for releases: " + Failures.describe(e));
    } finally {
      watches.clear();
      idle.release();
    }
  }

  /** Returns false if listening cannot work, or takes a connection that is needed for more. */
  private boolean listenForAWhile(Session session) throws SQLException {
    if (!Poolers.isDirect(session.connection())) {
      return false;
    }
    PGConnection driver = session.connection().unwrap(PGConnection.class);
    session.update("LISTEN \"{channel}\"", Map.of());
    try {
      for (Deadline due = Deadline.after(LONGEST_LOAN); isWanted() && !due.hasPassed(); ) {
        if (sessions.areScarce()) {
          return false;
        }
        watches.mark(session);
        for (Deadline tick = Deadline.after(TICK); !tick.hasPassed(); ) {
          tell(driver.getNotifications(tick.millisLeft()));
        }
      }
      return true;
    } finally {
      session.update("UNLISTEN \"{channel}\"", Map.of());
      tell(driver.getNotifications());
    }
  }

  private void tell(PGNotification[] releases) {
    for (PGNotification release : releases) {
      watches.released(release.getParameter());
    }
  }

  private boolean isWanted() {
    return !closed && !wantedUntil.hasPassed() && pausedUntil.hasPassed();
  }
}
