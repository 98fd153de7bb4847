package io.github.batonlock.spring.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import com.zaxxer.hikari.util.DriverDataSource;
import com.zaxxer.hikari.util.PropertyElf;
import io.github.batonlock.jdbc.internal.connection.Connector;
import io.github.batonlock.spring.internal.OptionalLibraries;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Logs in as a HikariCP pool does for each of its new connections. A copy of the pool's settings
 * would keep the password of the start-up, and miss a rotation.
 */
final class HikariLogin implements Connector {
  /** With this system property, HikariCP calls the getters that a subclass may override. */
  private static final String ASKS_GETTERS =
      "com.zaxxer.hikari.legacy.supportUserPassDataSourceOverride";

  private final HikariDataSource pool;
  private final DataSource driver;

  HikariLogin(HikariDataSource pool) {
    this.pool = pool;
    this.driver = driverOf(pool);
  }

  @Override
  public Connection connect() throws SQLException {
    Credentials credentials = currentCredentials();
    return credentials.getUsername() == null
        ? driver.getConnection()
        : driver.getConnection(credentials.getUsername(), credentials.getPassword());
  }

  private Credentials currentCredentials() {
    if (OptionalLibraries.HIKARI_7 && pool.getCredentialsProvider() != null) {
      return pool.getCredentialsProvider().getCredentials();
    }
    return Boolean.getBoolean(ASKS_GETTERS)
        ? Credentials.of(pool.getUsername(), pool.getPassword())
        : pool.getCredentials();
  }

  /** A pool may have several of these settings. They count in HikariCP's order. */
  private static DataSource driverOf(HikariDataSource pool) {
    if (pool.getDataSource() != null) {
      return pool.getDataSource();
    }
    if (StringUtils.hasText(pool.getDataSourceClassName())) {
      Class<?> type = ClassUtils.resolveClassName(pool.getDataSourceClassName().strip(), null);
      DataSource driver = BeanUtils.instantiateClass(type, DataSource.class);
      PropertyElf.setTargetFromProperties(driver, pool.getDataSourceProperties());
      return driver;
    }
    if (!StringUtils.hasText(pool.getJdbcUrl())) {
      throw ApplicationDatabase.cannotUse("its HikariCP pool has no JDBC URL");
    }
    try {
      return new DriverDataSource(
          pool.getJdbcUrl().strip(),
          pool.getDriverClassName(),
          pool.getDataSourceProperties(),
          pool.getUsername(),
          pool.getPassword());
    } catch (RuntimeException quotesTheUrl) {
      throw ApplicationDatabase.cannotUse("no JDBC driver accepts the URL of its HikariCP pool");
    }
  }
}
