package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.MARIADB;
import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.jdbc.JdbcStore;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** {@link JdbcStore#of} with what applications really hand it. */
class DataSourceTest extends SqlFixture {
  private static final Duration TIMEOUT = ofSeconds(2);

  /** As Spring binds a transaction's connection to its thread. */
  private static final ThreadLocal<Connection> BOUND = new InheritableThreadLocal<>();

  @OnEachDatabase
  void theCallersRollbackFreesNoLockAndALockCommitsNothingOfTheCallers(SqlProduct product)
      throws Exception {
    SqlServer server = Servers.shared(product);
    server.execute("CREATE TABLE " + table + "_work (n INT)");
    HikariDataSource pool = pool(server.url(), 2);
    Connection transaction = openTransaction(server, "INSERT INTO " + table + "_work VALUES (1)");
    BOUND.set(onClose(transaction, () -> {}));
    closing(BOUND::remove);
    DataSource transactionAware =
        lending(() -> BOUND.get() != null ? BOUND.get() : pool.getConnection());

    take(locks(store(transactionAware)).lock("job"));

    assertThat(rows(server, "owner IS NOT NULL")).as("before the caller ends").isOne();
    transaction.rollback();
    assertThat(rows(server, "owner IS NOT NULL")).isOne();
    assertThat(server.number("SELECT COUNT(*) FROM " + table + "_work")).isZero();
  }

  @OnEachDatabase
  void aConnectionInTheMiddleOfATransactionIsRefusedAndLeftAlone(SqlProduct product)
      throws Exception {
    SqlServer server = Servers.shared(product);
    server.execute("CREATE TABLE " + table + " (n INT)");
    Connection transaction = openTransaction(server, "INSERT INTO " + table + " VALUES (1)");

    assertThatThrownBy(() -> store(lending(() -> onClose(transaction, () -> {}))))
        .hasMessageContaining("has a transaction open");

    assertThat(rows(server, "n = 1")).isZero();
    transaction.commit();
    assertThat(rows(server, "n = 1")).isOne();
  }

  @OnEachDatabase
  void aTransactionThatWasBegunInSqlIsNoticedToo(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    server.execute("CREATE TABLE " + table + " (n INT)");
    Connection autoCommitting = closing(server.admin());
    execute(autoCommitting, "START TRANSACTION", "INSERT INTO " + table + " VALUES (1)");

    assertThatThrownBy(() -> store(lending(() -> onClose(autoCommitting, () -> {}))))
        .hasMessageContaining("has a transaction open");
  }

  @OnEachDatabase
  void aConnectionGoesBackAsItWasFoundEvenAfterAnError(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    Connection only = closing(DriverManager.getConnection(server.url()));
    only.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    only.setNetworkTimeout(Runnable::run, 77_000);
    only.setAutoCommit(false);
    String before = settings(product, only);
    Semaphore free = new Semaphore(1, true);
    DataSource resetsNothing =
        lending(
            () -> {
              free.acquire();
              return onClose(only, free::release);
            });
    Locks locks = locks(store(resetsNothing));

    Lease lease = take(locks.lock("job"));
    assertThat(rows(server, "owner IS NOT NULL")).isOne();
    assertThat(locks.lock("job").shared().tryAcquire(ofMillis(300))).isEmpty();
    lease.close();
    server.execute("ALTER TABLE " + table + " ADD CONSTRAINT " + table + " CHECK (name <> 'bad')");
    assertThatThrownBy(locks.lock("bad")::tryAcquire).isExactlyInstanceOf(LockStoreException.class);
    locks.close();

    await().until(free::tryAcquire);
    assertThat(only.getAutoCommit()).isFalse();
    assertThat(only.getNetworkTimeout()).isEqualTo(77_000);
    assertThat(settings(product, only)).isEqualTo(before);
  }

  @Test
  void aGrantIsCommittedWhereTheServerStartsWithoutAutoCommitAndTheDriverDoesNotKnow() {
    SqlServer server = closing(SqlServer.start(MARIADB, "autocommit=0"));
    String url =
        server.url().replace("jdbc:mariadb", "jdbc:mysql").replace("=disable", "=DISABLED");

    take(store(url), "own pool", "a");
    take(store(pool(url + "&useLocalSessionState=true", 2)), "application's pool", "a");

    assertThat(rows(server, "owner = 'a'")).isEqualTo(2);
  }

  @OnEachDatabase
  void claimsThatRaceKeepTheLimitAtEveryIsolationLevel(SqlProduct product) throws Exception {
    for (String level :
        List.of("READ_UNCOMMITTED", "READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE")) {
      HikariDataSource pool = pool(Servers.shared(product).url(), 6);
      pool.setTransactionIsolation("TRANSACTION_" + level);
      pool.setAutoCommit(false);
      LockStore store = closing(JdbcStore.of(pool, options.withMaxConnections(7)));
      for (int round = 0; round < 30; round++) {
        String name = level + round / 6;
        int limit = 1 + round % 3;

        List<Boolean> granted =
            race(6, i -> share(store, name, "owner" + i, LONG_LEASE, limit).isGranted());

        assertThat(granted).as(level).filteredOn(each -> each).hasSize(limit);
        assertThat(race(6, i -> store.release(name, "owner" + i))).isEqualTo(granted);
      }
      pool.close();
    }
  }

  @OnEachDatabase
  void anExhaustedPoolIsAnOutageThatEndsInTimeAndTakesNoLockLater(SqlProduct product)
      throws Exception {
    SqlServer server = Servers.shared(product);
    HikariDataSource pool = pool(server.url(), 1);
    take(store(pool), "warm", "a");
    LockStore store = closing(JdbcStore.of(pool, options.withTimeout(TIMEOUT)));

    try (Connection applications = pool.getConnection()) {
      assertIsOutageInTime(store);
      await().until(() -> pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 0);
    }

    assertThat(take(store, "job", "b")).isPositive();
  }

  @Test
  void callsThatHangInTheDataSourceDoNotUseUpTheStore() throws Exception {
    HikariDataSource pool = pool(Servers.shared(POSTGRESQL).url(), 2);
    take(store(pool), "warm", "a");
    Semaphore network = new Semaphore(0);
    AtomicBoolean hanging = new AtomicBoolean();
    DataSource deaf =
        lending(
            () -> {
              if (hanging.get()) {
                network.acquireUninterruptibly();
              }
              return pool.getConnection();
            });
    LockStore store =
        closing(JdbcStore.of(deaf, options.withTimeout(TIMEOUT).withMaxConnections(2)));
    hanging.set(true);
    assertIsOutageInTime(store);
    assertIsOutageInTime(store);

    hanging.set(false);
    take(store, "job", "b");
    store.release("job", "b");
    network.release(2);

    await().until(() -> !network.hasQueuedThreads());
    assertThat(take(store, "job", "c")).as("after the late connections").isPositive();
  }

  @OnEachDatabase
  void anInterruptDoesNotEndACallAndIsKept(SqlProduct product) {
    LockStore store = store(Servers.shared(product).url());

    Thread.currentThread().interrupt();
    Attempt attempt = store.tryAcquire("job", "a", LONG_LEASE);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(attempt.isGranted()).isTrue();
  }

  @Test
  void closingTheStoreLeavesTheDataSourceOpen() throws Exception {
    HikariDataSource pool = pool(Servers.shared(POSTGRESQL).url(), 1);
    LockStore store = store(pool);

    store.close();

    pool.getConnection().close();
    assertThatThrownBy(() -> take(store, "job", "a")).hasMessageContaining("the store is closed");
  }

  private static void assertIsOutageInTime(LockStore store) {
    long start = System.nanoTime();
    assertThatThrownBy(() -> take(store, "job", "a")).isInstanceOf(StoreUnavailableException.class);
    assertThat(since(start)).isLessThan(TIMEOUT.plus(SCHEDULING));
  }

  private static String settings(SqlProduct product, Connection connection) throws SQLException {
    String query =
        product == POSTGRESQL
            ? "SELECT concat(string_agg(setting, ',' ORDER BY name),"
                + " (SELECT count(*) FROM pg_listening_channels())) FROM pg_settings"
            : "SELECT CONCAT(@@autocommit, @@wait_timeout, @@innodb_lock_wait_timeout)";
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      String settings = row.getString(1) + connection.getTransactionIsolation();
      connection.rollback();
      return settings;
    }
  }
}
