package io.github.batonlock.jdbc.internal;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.jdbc.internal.connection.Connector;
import io.github.batonlock.jdbc.internal.connection.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Makes the connections of Baton's own pool, so that it recovers as soon as the database does. */
final class Logins {
  private static final Duration LONGEST_EFFORT = Duration.ofMinutes(1);

  private final Connector login;
  private final Duration timeout;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private volatile @Nullable SQLException latestFailure;

  Logins(Connector login, Duration timeout) {
    this.login = login;
    this.timeout = timeout;
  }

  /**
   * Gives up on a login that hangs. An application's settings may have no timeout, and the pool
   * makes all its connections on one thread.
   */
  Connection tryOnce() throws SQLException {
    CompletableFuture<Connection> made = new CompletableFuture<>();
    Threads.daemon("jdbc-login", () -> logIn(made)).start();
    Deadline.after(timeout.multipliedBy(2)).awaitQuietly(CompletableFuture.anyOf(made, closed));
    made.completeExceptionally(new SQLException("no answer to the login in time", "08001"));
    try {
      return made.join();
    } catch (CompletionException e) {
      throw asSqlException(e.getCause());
    }
  }

  /**
   * Tries again through an outage. HikariCP would too, but with pauses that grow to 5 s, and leases
   * could run out while the database is back.
   */
  Connection keepTrying() throws SQLException {
    Deadline effort = Deadline.after(LONGEST_EFFORT);
    while (true) {
      try {
        Connection connection = tryOnce();
        latestFailure = null;
        return connection;
      } catch (SQLException e) {
        latestFailure = e;
        Duration pause = Duration.ofMillis(ThreadLocalRandom.current().nextInt(100, 400));
        if (!SqlFailure.of(e).mayPass()
            || effort.hasPassed()
            || Deadline.after(pause).awaitQuietly(closed)) {
          throw e;
        }
      }
    }
  }

  /** Borrows from the pool. If that has no connection in time, says why it could not make one. */
  Connection borrowFrom(Connector pool) throws SQLException {
    try {
      return pool.connect();
    } catch (SQLTransientConnectionException timedOut) {
      SQLException why = latestFailure;
      throw why == null ? timedOut : new SQLException(timedOut.getMessage(), why);
    }
  }

  void close() {
    closed.complete(null);
  }

  /** A service that gives out passwords may come back, but a missing class or method will not. */
  private static SQLException asSqlException(@Nullable Throwable thrown) {
    if (thrown instanceof SQLException failure) {
      return failure;
    }
    return thrown instanceof LinkageError
        ? new SQLException(thrown + ". Is HikariCP or the driver too old?", "HY000", thrown)
        : new SQLException(String.valueOf(thrown), "08001", thrown);
  }

  private void logIn(CompletableFuture<Connection> made) {
    try {
      Connection connection = login.connect();
      if (!made.complete(connection)) {
        connection.close();
      }
    } catch (Throwable e) {
      made.completeExceptionally(e);
    }
  }
}
