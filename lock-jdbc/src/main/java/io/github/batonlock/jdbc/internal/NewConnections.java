package io.github.batonlock.jdbc.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.internal.time.Threads;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * What Baton's pool connects through. It keeps that pool's login timeout to itself: any other
 * {@code DataSource} would apply it to the application, or to the whole JVM.
 */
final class NewConnections implements DataSource {
  private final Login login;
  private final Duration timeout;
  private volatile int loginTimeout;

  NewConnections(Login login, Duration timeout) {
    this.login = login;
    this.timeout = timeout;
  }

  /**
   * Gives up on a login that hangs. An application's settings may have no timeout, and the pool
   * makes all its connections on one thread.
   */
  @Override
  public Connection getConnection() throws SQLException {
    CompletableFuture<Connection> made = new CompletableFuture<>();
    Threads.daemon("jdbc-login", () -> connect(made)).start();
    try {
      return made.get(timeout.toMillis() * 2, MILLISECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof SQLException refusal ? refusal : new SQLException(e.getCause());
    } catch (TimeoutException | InterruptedException e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      if (!made.cancel(false) && !made.isCompletedExceptionally()) {
        return made.join();
      }
      throw new SQLException("no answer to the login in time", "08001");
    }
  }

  private void connect(CompletableFuture<Connection> made) {
    try {
      Connection connection = login.connect();
      if (!made.complete(connection)) {
        connection.close();
      }
    } catch (Throwable e) {
      made.completeExceptionally(e);
    }
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public void setLoginTimeout(int seconds) {
    loginTimeout = seconds;
  }

  @Override
  public int getLoginTimeout() {
    return loginTimeout;
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public void setLogWriter(PrintWriter out) {}

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }
}
