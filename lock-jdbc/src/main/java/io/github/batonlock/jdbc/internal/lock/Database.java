package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.internal.connection.Failures;
import io.github.batonlock.jdbc.internal.connection.SqlFailure;
import io.github.batonlock.jdbc.internal.connection.Workers;
import io.github.batonlock.jdbc.internal.connection.Workers.Lane;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Runs work on the lock table: within the timeout, on the store's own threads, and again after a
 * deadlock. It throws only {@link LockStoreException}.
 */
final class Database {
  private static final int LONGEST_PAUSE_MILLIS = 20;

  private final String name;
  private final Duration timeout;
  private final Sessions sessions;
  private final Schema schema;
  private final Workers workers;

  Database(String name, JdbcOptions options, Sessions sessions, Schema schema) {
    this.name = name;
    this.timeout = options.timeout();
    this.sessions = sessions;
    this.schema = schema;
    this.workers = new Workers(options.maxConnections());
  }

  void tryLogin() {
    run(Lane.ASK, Deadline.after(timeout), sessions::tryLogin);
  }

  /** The work may run more than once, but only after a statement that had no effect. */
  <T> T call(Lane lane, Session.Work<T> work) {
    Deadline deadline = Deadline.after(timeout);
    return run(lane, deadline, () -> onTable(deadline, work));
  }

  void close() {
    workers.close();
  }

  private <T> T run(Lane lane, Deadline deadline, Callable<T> job) {
    try {
      return workers.run(lane, deadline, job);
    } catch (IOException e) {
      throw Failures.of(name, e);
    }
  }

  private <T> T onTable(Deadline deadline, Session.Work<T> work)
      throws SQLException, InterruptedException {
    for (int tries = 1; ; tries++) {
      try {
        return sessions.lend(
            session -> {
              schema.prepare(session);
              if (deadline.hasPassed()) { // A grant now would be for a caller that has gone.
                throw new StoreUnavailableException("No connection to " + name + " in time.", null);
              }
              return work.on(session);
            });
      } catch (SQLException e) {
        SqlFailure failure = SqlFailure.of(e);
        if (failure == SqlFailure.NO_TABLE) {
          schema.forget();
        }
        boolean again =
            failure == SqlFailure.CONFLICT || (failure == SqlFailure.NO_TABLE && tries == 1);
        if (!again || deadline.hasPassed()) {
          throw e;
        }
        Thread.sleep(ThreadLocalRandom.current().nextInt(LONGEST_PAUSE_MILLIS));
      }
    }
  }
}
