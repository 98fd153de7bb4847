package io.github.batonlock.jdbc.internal;

import io.github.batonlock.jdbc.internal.connection.Connector;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * What Baton's pool connects through. It keeps that pool's login timeout to itself: any other
 * {@code DataSource} would apply it to the application, or to the whole JVM.
 */
final class ConnectorDataSource implements DataSource {
  private final Connector connector;
  private volatile int loginTimeout;

  ConnectorDataSource(Connector connector) {
    this.connector = connector;
  }

  @Override
  public Connection getConnection() throws SQLException {
    return connector.connect();
  }

  /** The pool calls this if a system property gives all of HikariCP's pools a user. */
  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    return connector.connect();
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
