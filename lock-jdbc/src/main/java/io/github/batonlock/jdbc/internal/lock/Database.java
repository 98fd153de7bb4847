package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.internal.connection.BorrowedConnection;
import io.github.batonlock.jdbc.internal.connection.Connector;
import io.github.batonlock.jdbc.internal.connection.Failures;
import io.github.batonlock.jdbc.internal.connection.Source;
import io.github.batonlock.jdbc.internal.connection.SqlFailure;
import io.github.batonlock.jdbc.internal.connection.Workers;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on the lock table: within the timeout, outside any transaction of the caller, and again
 * after a deadlock. It throws only {@link LockStoreException}.
 */
final class Database {
  private static final Duration LONG_CHECKOUT = Duration.ofMillis(200);
  private static final int LONGEST_PAUSE_MILLIS = 20;

  /** It may run more than once, but only after a statement that had no effect. */
  interface Work<T> {
    T on(Session session) throws SQLException;
  }

  private final Source source;
  private final JdbcOptions options;
  private final Schema schema;
  private final Workers workers;
  private final Map<Thread, Deadline> checkouts = new ConcurrentHashMap<>();
  private volatile @Nullable Dialect dialect;

  Database(Source source, JdbcOptions options, Schema schema) {
    this.source = source;
    this.options = options;
    this.schema = schema;
    this.workers = new Workers(options.maxConnections());
  }

  /** Logs in once, and finds out which database it is. Does not touch the table. */
  void connect() {
    Deadline deadline = Deadline.after(options.timeout());
    try {
      workers.run(deadline, () -> borrow(source.direct(), deadline, Session::dialect));
    } catch (IOException e) {
      throw Failures.of(source.name(), e);
    }
  }

  <T> T call(Work<T> work) {
    Deadline deadline = Deadline.after(options.timeout());
    try {
      return workers.run(deadline, () -> onTable(deadline, work));
    } catch (IOException e) {
      throw Failures.of(source.name(), e);
    }
  }

  /** For renewals and releases, which no number of acquires may hold up. */
  <T> T callUrgently(Work<T> work) {
    Deadline deadline = Deadline.after(options.timeout());
    try {
      return workers.runUrgently(deadline, () -> onTable(deadline, work));
    } catch (IOException e) {
      throw Failures.of(source.name(), e);
    }
  }

  /** Lends a connection to one of the store's threads, for as long as the work takes. */
  <T> T lend(Work<T> work) throws SQLException {
    return borrow(source.pool(), Deadline.after(options.timeout()), work);
  }

  boolean isPostgres() {
    return dialect instanceof PostgresDialect;
  }

  /**
   * Whether a call is waiting for a connection from the application's pool, and has for a while.
   */
  boolean isShortOfConnections() {
    return source.isBorrowed() && checkouts.values().stream().anyMatch(Deadline::hasPassed);
  }

  void close() {
    workers.close();
    source.onClose().run();
  }

  private <T> T onTable(Deadline deadline, Work<T> work) throws SQLException, InterruptedException {
    for (int tries = 1; ; tries++) {
      try {
        return borrow(
            source.pool(),
            deadline,
            session -> {
              schema.prepare(session);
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

  private <T> T borrow(Connector from, Deadline deadline, Work<T> work) throws SQLException {
    try (BorrowedConnection borrowed = checkOut(from)) {
      if (deadline.hasPassed()) { // A grant now would be for a caller that has gone.
        throw new SQLException("no connection in time");
      }
      try {
        return work.on(sessionOn(borrowed, deadline));
      } catch (SQLException e) {
        SqlFailure failure = SqlFailure.of(e);
        if (failure == SqlFailure.OUTAGE || failure == SqlFailure.READ_ONLY) {
          borrowed.discard();
        }
        throw e;
      }
    }
  }

  private BorrowedConnection checkOut(Connector from) throws SQLException {
    checkouts.put(Thread.currentThread(), Deadline.after(LONG_CHECKOUT));
    try {
      return new BorrowedConnection(from.connect());
    } finally {
      checkouts.remove(Thread.currentThread());
    }
  }

  private Session sessionOn(BorrowedConnection borrowed, Deadline deadline) throws SQLException {
    Dialect known = dialect;
    if (known == null) {
      known = Dialect.of(borrowed.get(), options);
      dialect = known;
    }
    borrowed.limitReads(deadline.millisLeft());
    if (!borrowed.get().getAutoCommit()) {
      if (known.isInTransaction(borrowed.get())) { // Auto-commit would commit it.
        throw new LockStoreException(
            "The DataSource gave Baton a connection on which someone has a transaction open. Give"
                + " the store a DataSource with connections of its own.",
            null);
      }
      borrowed.turnOnAutoCommit();
    }
    return new Session(borrowed.get(), known);
  }
}
