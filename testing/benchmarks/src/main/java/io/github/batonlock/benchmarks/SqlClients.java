package io.github.batonlock.benchmarks;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/** The contenders on SQL. Each client has a HikariCP pool of its own, and all are of one size. */
final class SqlClients {
  static final int POOL_SIZE = 4;

  private SqlClients() {}

  /** Makes the peers' tables, with the columns that their projects give. */
  static void createTables(SqlServer server) {
    boolean postgres = server.product() == SqlProduct.POSTGRESQL;
    server.execute(
        """
        CREATE TABLE shedlock (name VARCHAR(64) PRIMARY KEY, lock_until %1$s NOT NULL,
          locked_at %1$s NOT NULL, locked_by VARCHAR(255) NOT NULL)
        """
            .formatted(postgres ? "TIMESTAMP" : "TIMESTAMP(3)"));
    if (postgres) {
      server.execute(
          """
          CREATE TABLE int_lock (lock_key CHAR(36), region VARCHAR(100), client_id CHAR(36),
            created_date TIMESTAMP NOT NULL, expired_after TIMESTAMP NOT NULL,
            PRIMARY KEY (lock_key, region))
          """,
          "GRANT ALL ON shedlock, int_lock TO " + SqlServer.USER);
    }
  }

  static Locks open(String url) {
    return Locks.builder().url(url + "&maxConnections=" + POOL_SIZE).lease(Contender.LEASE).build();
  }

  static LockClient baton(String url) {
    Locks locks = open(url);
    return new LockClient(
        LockClient.leases(locks::lock),
        (name, section) -> locks.lock(name).runIfFree(lease -> section.run()),
        null,
        locks::close);
  }

  static LockClient shedLock(String url) {
    HikariDataSource pool = pool(url);
    LockProvider provider =
        new JdbcTemplateLockProvider(
            JdbcTemplateLockProvider.Configuration.builder()
                .withJdbcTemplate(new JdbcTemplate(pool))
                .usingDbTime()
                .build());
    return new LockClient(
        null,
        (name, section) -> {
          Optional<SimpleLock> lock =
              provider.lock(
                  new LockConfiguration(Instant.now(), name, Contender.LEASE, Duration.ZERO));
          if (lock.isEmpty()) {
            return false;
          }
          try {
            section.run();
            return true;
          } finally {
            lock.get().unlock();
          }
        },
        null,
        pool::close);
  }

  static LockClient spring(String url) {
    HikariDataSource pool = pool(url);
    DefaultLockRepository repository = new DefaultLockRepository(pool);
    repository.setTransactionManager(new DataSourceTransactionManager(pool));
    repository.afterPropertiesSet();
    repository.afterSingletonsInstantiated();
    JdbcLockRegistry registry = new JdbcLockRegistry(repository, Contender.LEASE);
    return new LockClient(LockClient.jdk(registry::obtain), null, pool::close);
  }

  private static HikariDataSource pool(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(POOL_SIZE);
    return pool;
  }
}
