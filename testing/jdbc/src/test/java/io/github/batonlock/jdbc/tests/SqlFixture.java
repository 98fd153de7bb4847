package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.JdbcStore;
import io.github.batonlock.jdbc.internal.JdbcProvider;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Sharing;
import io.github.batonlock.spi.StoreConfig;
import io.github.batonlock.testing.Fixture;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import javax.sql.DataSource;

/** What the tests share: a table of their own, and stores and pools that end with the test. */
abstract class SqlFixture extends Fixture {
  /** Longer than any test, so that expiry can never stand in for a release. */
  static final Duration LONG_LEASE = ofMinutes(10);

  /** What a busy machine may add to a promised time. */
  static final Duration SCHEDULING = ofSeconds(2);

  static final int READER = Integer.MAX_VALUE;
  private static final AtomicInteger TABLES = new AtomicInteger();

  final String table = "locks_" + TABLES.incrementAndGet();
  final JdbcOptions options = JdbcOptions.defaults().withTable(table);

  LockStore store(String url) {
    return closing(new JdbcProvider().open(StoreConfig.of(url + "&table=" + table)));
  }

  LockStore store(DataSource dataSource) {
    return closing(JdbcStore.of(dataSource, options));
  }

  Locks locks(LockStore store) {
    return closing(Locks.builder().store(store).lease(LONG_LEASE).build());
  }

  /** An application's pool. It starts on first use, and can be set up until then. */
  HikariDataSource pool(String url, int size) {
    HikariDataSource pool = closing(new HikariDataSource());
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    return pool;
  }

  /** A {@code DataSource} that does nothing but lend these connections. */
  static DataSource lending(Callable<Connection> connections) {
    return (DataSource)
        Proxy.newProxyInstance(
            SqlFixture.class.getClassLoader(),
            new Class<?>[] {DataSource.class},
            (self, method, arguments) -> connections.call());
  }

  /** The connection, with another meaning of {@code close}. */
  static Connection onClose(Connection connection, AutoCloseable instead) {
    return intercepted(
        connection,
        "close",
        () -> {
          instead.close();
          return null;
        });
  }

  static Connection intercepted(Connection connection, String methodName, Callable<?> instead) {
    return (Connection)
        Proxy.newProxyInstance(
            SqlFixture.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (self, method, arguments) -> {
              if (method.getName().equals(methodName)) {
                return instead.call();
              }
              try {
                return method.invoke(connection, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  /** Takes a name that must be free, and returns the token. */
  static long take(LockStore store, String name, String owner) {
    return store.tryAcquire(name, owner, LONG_LEASE).fencingToken();
  }

  static Attempt share(LockStore store, String name, String owner, Duration lease, int limit) {
    return ((Sharing) store).tryAcquire(name, owner, lease, limit);
  }

  Lease take(DistributedLock lock) {
    Lease lease = lock.tryAcquire().orElseThrow(() -> new AssertionError(lock + " is busy"));
    closing(lease::release);
    return lease;
  }

  /** Starts so many threads at the same moment, and returns their results. */
  <T> List<T> race(int threads, IntFunction<T> work) throws Exception {
    CyclicBarrier start = new CyclicBarrier(threads);
    List<Future<T>> running = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      int thread = i;
      running.add(
          inBackground(
              () -> {
                start.await();
                return work.apply(thread);
              }));
    }
    List<T> results = new ArrayList<>();
    for (Future<T> each : running) {
      results.add(result(each));
    }
    return results;
  }

  /** Runs statements in a superuser's transaction, and leaves it open. */
  Connection openTransaction(SqlServer server, String... sql) throws SQLException {
    Connection connection = closing(server.admin());
    connection.setAutoCommit(false);
    execute(connection, sql);
    return connection;
  }

  String lockRow(String name) {
    return "SELECT 1 FROM %s WHERE name = '%s' AND sharer = '' FOR UPDATE".formatted(table, name);
  }

  static void execute(Connection connection, String... sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String each : sql) {
        statement.execute(each);
      }
    }
  }

  long rows(SqlServer server, String condition) {
    return server.number("SELECT COUNT(*) FROM " + table + " WHERE " + condition);
  }

  /** How many of the ordinary user's statements on this test's table are running. */
  long running(SqlServer server) {
    String sessions =
        server.product() == POSTGRESQL
            ? "pg_stat_activity WHERE wait_event_type = 'Lock' AND usename = '%s' AND query"
            : "information_schema.processlist WHERE user = '%s' AND info";
    return server.number(
        "SELECT COUNT(*) FROM %s LIKE '%%%s%%'"
            .formatted(sessions.formatted(SqlServer.USER), quoted(server, table)));
  }

  static String quoted(SqlServer server, String name) {
    String mark = server.product() == POSTGRESQL ? "\"" : "`";
    return mark + name + mark;
  }

  /** Makes a user who may log in to the database, and do nothing there. */
  static void addUser(SqlServer server, String user, String password) {
    if (server.product() == POSTGRESQL) {
      server.execute("CREATE USER %s PASSWORD '%s'".formatted(user, password));
    } else {
      server.execute(
          "CREATE USER %s IDENTIFIED BY '%s'".formatted(user, password),
          "GRANT SHOW VIEW ON %s.* TO %s".formatted(SqlServer.DATABASE, user));
    }
  }
}
