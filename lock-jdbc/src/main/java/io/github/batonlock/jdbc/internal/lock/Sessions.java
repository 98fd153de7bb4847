package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.internal.connection.BorrowedConnection;
import io.github.batonlock.jdbc.internal.connection.Connector;
import io.github.batonlock.jdbc.internal.connection.Source;
import io.github.batonlock.jdbc.internal.connection.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Lends connections on which each statement commits by itself, and no read hangs. */
final class Sessions {
  private static final Duration LONG_CHECKOUT = Duration.ofMillis(200);

  /** Twice the shortest query timeout that JDBC has. */
  private static final long SHORTEST_READ_MILLIS = 2_000;

  private final Source source;
  private final JdbcOptions options;
  private final Map<Thread, Deadline> checkouts = new ConcurrentHashMap<>();

  /**
   * The connections of Baton's own pool that began with auto-commit on, and whether each is set up.
   * Any other is checked at each use: its driver may reconnect without a word.
   */
  private final Map<Connection, Boolean> checked = Collections.synchronizedMap(new WeakHashMap<>());

  private volatile @Nullable Dialect dialect;

  Sessions(Source source, JdbcOptions options) {
    this.source = source;
    this.options = options;
  }

  /** Logs in, which finds out which database it is. Does not touch the table. */
  Dialect tryLogin() throws SQLException {
    return lend(source.direct(), Session::dialect);
  }

  /** Only for the store's own threads, because a caller's may be in a transaction. */
  <T> T lend(Session.Work<T> work) throws SQLException {
    return lend(source.pool(), work);
  }

  boolean areOnPostgres() {
    return dialect instanceof PostgresDialect;
  }

  /** Whether a call has been waiting a while for a connection from the application's pool. */
  boolean areScarce() {
    return source.isBorrowed() && checkouts.values().stream().anyMatch(Deadline::hasPassed);
  }

  private <T> T lend(Connector from, Session.Work<T> work) throws SQLException {
    try (BorrowedConnection borrowed = checkOut(from)) {
      try {
        return work.on(sessionOn(borrowed));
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

  private Session sessionOn(BorrowedConnection borrowed) throws SQLException {
    Dialect known = dialect;
    if (known == null) {
      known = Dialect.of(borrowed.get(), options);
      dialect = known;
    }
    // Even if the caller gives up sooner. A blocked statement has to reach its own timeout first:
    // if its connection were dropped, it would stay in the server, and such statements pile up.
    borrowed.limitReads((int) Math.max(options.timeout().toMillis(), SHORTEST_READ_MILLIS));
    if (source.isBorrowed()) {
      turnOnAutoCommit(borrowed, known);
      return new Session(borrowed.get(), known, false);
    }
    Connection physical = borrowed.get().unwrap(Connection.class);
    Boolean isSetUp = checked.get(physical);
    if (isSetUp == null && !turnOnAutoCommit(borrowed, known)) {
      isSetUp = known.setUp(borrowed.get());
      checked.put(physical, isSetUp);
    }
    return new Session(borrowed.get(), known, isSetUp != null && isSetUp);
  }

  /** Returns whether it was off. */
  private static boolean turnOnAutoCommit(BorrowedConnection borrowed, Dialect dialect)
      throws SQLException {
    Connection connection = borrowed.get();
    Dialect.Commits commits = dialect.commitsOf(connection);
    if (commits == Dialect.Commits.WITH_OTHER_WORK) {
      throw new LockStoreException(
          "The DataSource gave Baton a connection on which someone has a transaction open. Give"
              + " the store a DataSource with connections of its own.",
          null);
    }
    if (commits == Dialect.Commits.EACH_STATEMENT) {
      return false;
    }
    dialect.setAutoCommit(connection, true);
    borrowed.undoWith(() -> dialect.setAutoCommit(connection, false));
    return true;
  }
}
