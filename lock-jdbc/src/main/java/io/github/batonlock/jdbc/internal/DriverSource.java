package io.github.batonlock.jdbc.internal;

import io.github.batonlock.jdbc.internal.connection.Poolers;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Properties;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Makes a new connection to a URL on each call. HikariCP has such a class too, but it sets the
 * login timeout of the whole JVM, and so of the application's own pools.
 */
final class DriverSource implements DataSource {
  private final JdbcUrl url;
  private final Properties properties;
  private final Driver driver;
  private volatile int loginTimeout;

  DriverSource(JdbcUrl url, Duration timeout) {
    this.url = url;
    this.properties = url.properties(timeout);
    try {
      this.driver = DriverManager.getDriver(url.forDriver());
    } catch (SQLException noDriver) {
      throw new IllegalStateException(
          "No JDBC driver accepts %s. Add %s, or check the URL if it is there."
              .formatted(url, url.driver().artifact));
    }
  }

  @Override
  public Connection getConnection() throws SQLException {
    // The properties are copied, because a driver may edit them.
    Connection connection = driver.connect(url.forDriver(), (Properties) properties.clone());
    if (url.driver() == DriverKind.POSTGRESQL && !url.setsForDriver("prepareThreshold")) {
      try {
        Poolers.prepareStatementsIfDirect(connection);
      } catch (SQLException e) {
        connection.close();
        throw e;
      }
    }
    return connection;
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    throw new SQLFeatureNotSupportedException();
  }

  /** Only HikariCP reads it back. The driver's timeouts are among the properties. */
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
    return driver.getParentLogger();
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
