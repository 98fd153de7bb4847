package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.jdbc.internal.connection.Workers.Lane;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Deletes the rows that nobody needs any more, so that the table does not grow with the names ever
 * used.
 *
 * <p>A name without a row gets its next token from the clock. So a row goes only when its token is
 * well behind the clock, and tokens rise unless the clock is set back by more than that.
 */
final class Sweeper {
  private static final Duration KEEP = Duration.ofMinutes(10);
  private static final Duration EVERY = Duration.ofMinutes(5);
  private static final String NOT_HELD = "(owner IS NULL OR expires_at <= {now})";

  /** Reads without locks. On MySQL, a DELETE that searched would lock every row that it passed. */
  private static final String FIND =
      """
      SELECT name, sharer, token FROM {table} old
      WHERE name >= :start AND token < {clock} - :keep AND %s
        AND (sharer <> '' OR NOT EXISTS (
          SELECT 1 FROM {table} other WHERE other.name = old.name AND other.sharer <> ''))
      ORDER BY name, sharer LIMIT 100"""
          .formatted(NOT_HELD);

  private static final String DELETE = "DELETE FROM {table} WHERE " + NOT_HELD + " AND ";

  /** Every grant changes the token, so a name that was shared since it was found keeps its row. */
  private static final String UNCHANGED = "name = :name# AND sharer = :sharer# AND token = :token#";

  private record Row(String name, String sharer, long token) {}

  private final Database database;
  private final Thread thread = Threads.daemon("jdbc-sweep", this::sweepUntilClosed);
  private volatile boolean closed;

  Sweeper(Database database) {
    this.database = database;
  }

  /** The first sweep is at once, because a process may be too short-lived for a later one. */
  void start() {
    thread.start();
  }

  void close() {
    closed = true;
    thread.interrupt();
  }

  private void sweepUntilClosed() {
    try {
      while (!closed) {
        sweep();
        Thread.sleep((long) (EVERY.toMillis() * ThreadLocalRandom.current().nextDouble(0.5, 1.5)));
      }
    } catch (InterruptedException closing) {
      // Nothing is left to do.
    }
  }

  private void sweep() {
    try {
      List<Row> old = find("");
      // If none was deleted, another node is sweeping the same rows.
      while (!closed && !old.isEmpty() && delete(old) > 0) {
        old = find(old.get(old.size() - 1).name);
      }
    } catch (LockStoreException e) {
      Level level = e instanceof StoreUnavailableException ? Level.DEBUG : Level.WARNING;
      SqlLockStore.LOG.log(level, "Could not delete old rows of the lock table. " + e.getMessage());
    }
  }

  private List<Row> find(String start) {
    return database.call(
        Lane.ASK,
        session ->
            session.query(
                FIND,
                Map.of("start", start, "keep", Claims.micros(KEEP)),
                row ->
                    new Row(
                        Session.text(row, "name"),
                        Session.text(row, "sharer"),
                        row.getLong("token"))));
  }

  private int delete(List<Row> rows) {
    Map<String, Object> values = new HashMap<>();
    for (int i = 0; i < rows.size(); i++) {
      values.put("name" + i, rows.get(i).name);
      values.put("sharer" + i, rows.get(i).sharer);
      values.put("token" + i, rows.get(i).token);
    }
    return database.call(
        Lane.ASK, session -> session.update(DELETE + Sql.anyOf(UNCHANGED, rows.size()), values));
  }
}
