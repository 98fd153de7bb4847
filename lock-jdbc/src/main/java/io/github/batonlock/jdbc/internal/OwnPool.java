package io.github.batonlock.jdbc.internal;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.internal.connection.Connector;
import io.github.batonlock.jdbc.internal.connection.Source;
import io.github.batonlock.jdbc.internal.lock.SqlLockStore;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.concurrent.FutureTask;

/** Opens a store on a small HikariCP pool, which is closed with it. */
public final class OwnPool {
  private static final long HIKARI_SHORTEST_MILLIS = 250;
  private static final Duration IDLE_FOR = Duration.ofMinutes(1);
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(1);

  private OwnPool() {}

  public static LockStore open(JdbcUrl url, JdbcOptions options) {
    return open(
        new DriverLogin(url, options.timeout()), new HikariConfig(), url.toString(), options);
  }

  /**
   * Opens it on connections that someone else knows how to make.
   *
   * @param poolConfig may say how to set up a connection, and how long to keep it. The rest is set
   *     here.
   * @param name is the database in messages, and has no password
   */
  public static LockStore open(
      Connector login, HikariConfig poolConfig, String name, JdbcOptions options) {
    Logins logins = new Logins(login, options.timeout());
    poolConfig.setDataSource(new ConnectorDataSource(() -> IsolationCheck.on(logins.keepTrying())));
    long timeout = options.timeout().toMillis();
    poolConfig.setPoolName("baton-jdbc-pool");
    poolConfig.setThreadFactory(body -> Threads.daemon("jdbc-pool", body));
    poolConfig.setMaximumPoolSize(options.maxConnections() + 1); // One may be listening.
    poolConfig.setMinimumIdle(1);
    poolConfig.setIdleTimeout(IDLE_FOR.toMillis());
    poolConfig.setAutoCommit(true);
    poolConfig.setInitializationFailTimeout(-1);
    // The pool gives up before the caller does, so that the caller hears why it cannot connect.
    poolConfig.setConnectionTimeout(timeout * 9 / 10);
    // One call may have to find out that a firewall has dropped every idle connection.
    poolConfig.setValidationTimeout(
        Math.max(HIKARI_SHORTEST_MILLIS, timeout / (options.maxConnections() + 3)));
    HikariDataSource pool = new HikariDataSource(poolConfig);
    Runnable close =
        () -> {
          logins.close();
          shutDown(pool);
        };
    Connector pooled = () -> logins.borrowFrom(pool::getConnection);
    return SqlLockStore.open(new Source(pooled, logins::tryOnce, name, false, close), options);
  }

  /**
   * Waits only briefly, and lets the pool finish by itself. HikariCP waits for up to 10 s at each
   * of several steps: for a driver on a silent network, and for its own thread if that has just
   * closed a broken connection, and now needs the monitor that the shutdown holds.
   */
  private static void shutDown(HikariDataSource pool) {
    FutureTask<Boolean> closing = new FutureTask<>(pool::close, true);
    Threads.daemon("jdbc-close", closing).start();
    Deadline.after(LONGEST_CLOSE).awaitQuietly(closing);
  }
}
