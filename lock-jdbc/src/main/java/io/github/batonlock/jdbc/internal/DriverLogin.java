package io.github.batonlock.jdbc.internal;

import io.github.batonlock.jdbc.internal.connection.Connector;
import io.github.batonlock.jdbc.internal.connection.Poolers;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;

/** Connects to a URL through its driver. */
final class DriverLogin implements Connector {
  private final JdbcUrl url;
  private final Properties properties;
  private final Driver driver;

  DriverLogin(JdbcUrl url, Duration timeout) {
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
  public Connection connect() throws SQLException {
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
}
