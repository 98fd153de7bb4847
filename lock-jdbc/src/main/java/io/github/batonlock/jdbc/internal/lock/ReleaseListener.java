package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.jdbc.internal.connection.Failures;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/**
 * On PostgreSQL, wakes the waiters for a name when it is released. They poll all the same, so
 * whatever goes wrong here only makes them slower.
 *
 * <p>While callers wait, one thread listens on one connection. It also marks their names as
 * awaited, because only the release of such a name is announced.
 */
final class ReleaseListener {
  /** How long a mark lasts, and how long the thread listens after the latest poll. */
  private static final Duration INTEREST = Duration.ofSeconds(5);

  private static final Duration MARK_EVERY = Duration.ofSeconds(2);

  /** A pool cannot retire a connection that is out, and may report it as a leak. */
  private static final Duration LONGEST_LOAN = Duration.ofSeconds(10);

  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(2);
  private static final Duration PAUSE_IF_UNFIT = Duration.ofMinutes(1);
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(1);
  private static final int TICK_MILLIS = 20;
  private static final int MOST_NAMES = 1_000;

  /** It passes over a locked row, because the thread does not listen while it waits. */
  private static final String MARK =
      """
      UPDATE {table} SET awaited_until = {end} WHERE sharer = '' AND name IN (
        SELECT name FROM {table} WHERE sharer = '' AND name = ANY (:names) FOR UPDATE SKIP LOCKED)
      RETURNING name""";

  private record Watch(Runnable wake, Deadline until, Deadline nextMark) {}

  private final Database database;
  private final Map<String, Watch> watches = new ConcurrentHashMap<>();
  private final Set<String> toMark = ConcurrentHashMap.newKeySet();

  /** Done while no thread listens. */
  private final AtomicReference<CompletableFuture<Void>> listening =
      new AtomicReference<>(CompletableFuture.completedFuture(null));

  private volatile Deadline wantedUntil = Deadline.after(Duration.ZERO);
  private volatile Deadline pausedUntil = wantedUntil;
  private volatile boolean closed;

  ReleaseListener(Database database) {
    this.database = database;
  }

  /** See {@link io.github.batonlock.internal.ReleaseFeed#watch}. */
  void watch(String name, Runnable wake) {
    if (closed || !database.isPostgres() || !pausedUntil.hasPassed()) {
      return;
    }
    Deadline until = Deadline.after(INTEREST);
    wantedUntil = until;
    Watch earlier = watches.get(name);
    if (earlier != null && !earlier.nextMark.hasPassed()) {
      watches.put(name, new Watch(wake, until, earlier.nextMark));
    } else if (earlier != null || watches.size() < MOST_NAMES) {
      watches.put(name, new Watch(wake, until, Deadline.after(MARK_EVERY)));
      toMark.add(name);
    }
    CompletableFuture<Void> last = listening.get();
    CompletableFuture<Void> next = new CompletableFuture<>();
    if (last.isDone() && listening.compareAndSet(last, next)) {
      Threads.daemon("jdbc-listen", () -> listenWhileWanted(next)).start();
    }
  }

  /** Waits until the connection is back in its pool. */
  void close() {
    closed = true;
    Deadline.after(LONGEST_CLOSE).awaitQuietly(listening.get());
  }

  private void listenWhileWanted(CompletableFuture<Void> done) {
    try {
      while (isWanted()) {
        if (!database.lend(this::listenForAWhile)) {
          pausedUntil = Deadline.after(PAUSE_IF_UNFIT);
        }
      }
    } catch (SQLException | LockStoreException | LinkageError e) {
      pausedUntil = Deadline.after(PAUSE_AFTER_FAILURE);
      SqlLockStore.LOG.log(Level.DEBUG, "Cannot listen for releases: " + Failures.describe(e));
    } finally {
      watches.clear();
      toMark.clear();
      done.complete(null);
    }
  }

  /** Returns false if listening cannot work, or takes a connection that is needed for more. */
  private boolean listenForAWhile(Session session) throws SQLException {
    if (!session.connection().isWrapperFor(PGConnection.class)) {
      return false;
    }
    PGConnection driver = session.connection().unwrap(PGConnection.class);
    // A pooler makes up the process id. Behind it, LISTEN would stay on someone else's session.
    int process = session.query("SELECT pg_backend_pid()", Map.of(), row -> row.getInt(1)).get(0);
    if (process != driver.getBackendPID()) {
      return false;
    }
    session.update("LISTEN \"{channel}\"", Map.of());
    try {
      for (Deadline due = Deadline.after(LONGEST_LOAN); isWanted() && !due.hasPassed(); ) {
        if (database.isShortOfConnections()) {
          return false;
        }
        markAwaited(session);
        wake(driver.getNotifications(TICK_MILLIS));
      }
      return true;
    } finally {
      session.update("UNLISTEN \"{channel}\"", Map.of());
      wake(driver.getNotifications());
    }
  }

  private void markAwaited(Session session) throws SQLException {
    if (!toMark.isEmpty()) {
      watches.values().removeIf(watch -> watch.until.hasPassed());
      toMark.retainAll(watches.keySet());
      Map<String, ?> values =
          Map.of("names", toMark.toArray(String[]::new), "lease", Claims.micros(INTEREST));
      session.query(MARK, values, row -> row.getString(1)).forEach(toMark::remove);
    }
  }

  private void wake(PGNotification[] releases) {
    for (PGNotification release : releases) {
      Watch watch = watches.get(release.getParameter());
      if (watch != null) {
        watch.wake.run();
      }
    }
  }

  private boolean isWanted() {
    return !closed && !wantedUntil.hasPassed() && pausedUntil.hasPassed();
  }
}
