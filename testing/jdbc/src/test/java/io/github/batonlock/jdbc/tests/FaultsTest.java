package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.jdbc.internal.OwnPool;
import io.github.batonlock.jdbc.internal.connection.Connector;
import io.github.batonlock.jdbc.internal.connection.SqlFailure;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class FaultsTest extends SqlFixture {
  private static final Duration TIMEOUT = ofSeconds(2);
  private static final String UNTIL_SOMEONE_WAITS =
      """
      DO $$ BEGIN
        WHILE NOT EXISTS (SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid)))
        LOOP PERFORM pg_sleep(0.01); END LOOP;
      END $$""";

  @OnEachDatabase
  void aLeaseOutlivesKilledConnectionsAndACrash(SqlProduct product) throws Exception {
    SqlServer server = closing(SqlServer.start(product));
    Locks locks = locks(store(server.url()));
    Lease lease = take(locks.lock("job"));

    for (Runnable fault : List.<Runnable>of(server::killConnections, server::restart)) {
      fault.run();
      await()
          .ignoreExceptionsInstanceOf(StoreUnavailableException.class)
          .untilAsserted(lease::confirm);
      assertThat(rows(server, "owner IS NOT NULL")).isOne();
    }
  }

  /**
   * A pool that checks a dead connection gets these, and gives them as the cause of its timeout.
   */
  @OnEachDatabase
  void theUseOfAConnectionThatHasBeenClosedIsAnOutage(SqlProduct product) throws Exception {
    Connection connection = DriverManager.getConnection(Servers.shared(product).url());
    PreparedStatement statement = connection.prepareStatement("SELECT 1");
    statement.close();
    connection.close();

    List<ThrowingCallable> uses =
        List.of(
            () -> connection.setNetworkTimeout(Runnable::run, 1),
            () -> connection.prepareStatement("SELECT 1"),
            connection::commit,
            statement::executeQuery);

    assertThat(uses)
        .map(use -> catchThrowableOfType(SQLException.class, use))
        .filteredOn(Objects::nonNull)
        .isNotEmpty()
        .allMatch(thrown -> SqlFailure.of(thrown) == SqlFailure.OUTAGE);
  }

  @OnEachDatabase
  void connectionsThatAFirewallDroppedWhileIdleCostNoCall(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    FaultProxy proxy = closing(FaultProxy.to(server));
    LockStore store = store(server.url(proxy.port()) + "&timeout=7s");
    take(store, "warm", "a");
    Connection delay = openTransaction(server, lockRow("warm"));
    Future<?> filling = inBackground(() -> race(3, i -> take(store, "warm", "a")));
    await().until(() -> running(server) == 3);
    delay.rollback();
    result(filling);
    Thread.sleep(600); // The pool trusts a connection for half a second after its use.

    proxy.blackHole();

    assertThat(take(store, "job", "a")).isPositive();
  }

  @Test
  void thePoolKeepsTryingThroughAnOutageAndSaysWhyItFails() throws Exception {
    AtomicInteger tries = new AtomicInteger();
    Connector refused =
        () -> {
          tries.incrementAndGet();
          throw new SQLException("Connection refused", "08001");
        };
    LockStore store =
        closing(OwnPool.open(refused, new HikariConfig(), "it", options.withTimeout(ofSeconds(1))));

    assertThatThrownBy(() -> take(store, "job", "a"))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("Connection refused");
    await().until(() -> tries.get() >= 16); // With HikariCP's own pauses this takes half a minute.
  }

  @Test
  void aLoginThatHangsDoesNotStopThePoolForGood() throws Exception {
    SqlServer server = Servers.shared(POSTGRESQL);
    Semaphore network = new Semaphore(0);
    AtomicBoolean hanging = new AtomicBoolean(true);
    List<Connection> late = new CopyOnWriteArrayList<>();
    Connector login =
        () -> {
          Connection connection = DriverManager.getConnection(server.url());
          if (hanging.get()) {
            late.add(connection);
            network.acquireUninterruptibly();
          }
          return connection;
        };
    LockStore store =
        closing(OwnPool.open(login, new HikariConfig(), "it", options.withTimeout(ofSeconds(1))));
    await().until(() -> network.getQueueLength() >= 2); // The first try's login, and the pool's.

    hanging.set(false);

    locks(store).lock("job").acquire(PATIENCE).close();
    network.release(late.size());
    for (Connection each : late) {
      await().until(each::isClosed);
    }
  }

  @Test
  void closingDoesNotWaitForAPoolThatIsSlowToShutDown() throws Exception {
    SqlServer server = Servers.shared(POSTGRESQL);
    CompletableFuture<Void> network = new CompletableFuture<>();
    AtomicBoolean hanging = new AtomicBoolean();
    List<Connection> made = new CopyOnWriteArrayList<>();
    Connector login =
        () -> {
          Connection connection = closing(DriverManager.getConnection(server.url()));
          made.add(connection);
          return onClose(
              connection,
              () -> {
                if (hanging.get()) {
                  network.join();
                }
                connection.close();
              });
        };
    LockStore store = OwnPool.open(login, new HikariConfig(), "it", options);
    take(store, "job", "a");
    hanging.set(true);

    try {
      // HikariCP by itself waits for 10 s.
      await().atMost(ofSeconds(8)).until(CompletableFuture.runAsync(store::close)::isDone);
    } finally {
      network.complete(null);
    }

    // The pool finishes by itself. It aborts a connection that the sweeper has just borrowed.
    for (Connection connection : made) {
      await().until(connection::isClosed);
    }
  }

  @OnEachDatabase
  void aPoolWhoseFirstConnectionBreaksDuringItsSetUpRecovers(SqlProduct product) {
    String url = Servers.shared(product).url();
    AtomicBoolean broke = new AtomicBoolean();
    Connector login =
        () -> {
          Connection connection = closing(DriverManager.getConnection(url));
          return intercepted(
              connection,
              "getTransactionIsolation",
              () -> {
                if (Thread.currentThread().getName().contains("jdbc-pool")
                    && !broke.getAndSet(true)) {
                  throw new SQLException("Socket error", "08000");
                }
                return connection.getTransactionIsolation();
              });
        };

    LockStore store = closing(OwnPool.open(login, new HikariConfig(), "it", options));

    assertThat(take(store, "job", "a")).isPositive();
    assertThat(broke).isTrue();
  }

  @OnEachDatabase
  void behindALockedRowACallEndsInTimeAndLeavesNothingRunning(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore patient = store(server.url());
    take(patient, "job", "a");
    patient.release("job", "a");
    LockStore store = store(server.url() + "&timeout=" + TIMEOUT);
    Connection forgotten = openTransaction(server, lockRow("job"));

    long start = System.nanoTime();
    assertThatThrownBy(() -> take(store, "job", "b")).isInstanceOf(StoreUnavailableException.class);

    assertThat(since(start)).isLessThan(TIMEOUT.plus(SCHEDULING));
    await().until(() -> running(server) == 0);
    forgotten.rollback();
    assertThat(take(store, "job", "c")).isPositive();
  }

  @OnEachDatabase
  void acquiresThatAreStuckHoldUpNoRenewalOrRelease(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url() + "&timeout=1m");
    take(store, "mine", "a");
    take(store, "job", "a");
    store.release("job", "a");
    openTransaction(server, lockRow("job"));
    for (int i = 0; i < 10; i++) {
      String owner = "stuck" + i;
      var unused = inBackground(() -> store.tryAcquire("job", owner, LONG_LEASE));
    }
    await().until(() -> running(server) >= options.maxConnections() - 1);

    assertThat(result(inBackground(() -> store.renew("mine", "a", LONG_LEASE)))).isTrue();
    assertThat(result(inBackground(() -> store.release("mine", "a")))).isTrue();
  }

  @OnEachDatabase
  void aStatementThatLosesADeadlockRunsAgain(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url() + "&timeout=1m");
    share(store, "job", "a", LONG_LEASE, READER);
    // PostgreSQL ends the first to look for a deadlock, and InnoDB the one that has written less.
    server.execute("CREATE TABLE " + table + "_work (n INT)");
    Connection rival =
        openTransaction(
            server,
            product == POSTGRESQL
                ? "SET deadlock_timeout = '1min'; SET statement_timeout = '1min'"
                : "INSERT INTO " + table + "_work VALUES (1)" + ", (1)".repeat(50),
            "SELECT 1 FROM " + table + " WHERE name = 'job' AND sharer = 'a' FOR UPDATE");
    Future<Attempt> repeat = inBackground(() -> share(store, "job", "a", LONG_LEASE, READER));
    if (product == POSTGRESQL) {
      // The server itself waits, because Baton's session looks for a deadlock only once, after 1 s.
      execute(rival, UNTIL_SOMEONE_WAITS + "; " + lockRow("job"));
    } else {
      await().until(() -> isRowLocked(server, "job"));
      execute(rival, lockRow("job"));
    }
    rival.rollback();

    assertThat(result(repeat).isGranted()).isTrue();
  }

  @OnEachDatabase
  void aDemotedPrimaryIsAnOutageAndItsConnectionIsDropped(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    HikariDataSource pool = pool(server.url(), 1);
    LockStore store = store(pool);
    take(store, "warm", "a");
    try (Connection connection = pool.getConnection()) {
      String session = product == POSTGRESQL ? "CHARACTERISTICS AS" : "";
      execute(connection, "SET SESSION " + session + " TRANSACTION READ ONLY");
    }

    assertThatThrownBy(() -> take(store, "job", "a")).isInstanceOf(StoreUnavailableException.class);

    assertThat(take(store, "job", "a")).as("on a new connection").isPositive();
  }

  @OnEachDatabase
  void aConnectionThatIsClosedAlreadyIsAnOutage(SqlProduct product) throws Exception {
    Connection closed = DriverManager.getConnection(Servers.shared(product).url());
    closed.close();

    assertThatThrownBy(() -> take(store(lending(() -> closed)), "job", "a"))
        .isInstanceOf(StoreUnavailableException.class);
  }

  @OnEachDatabase
  void aLateRenewalCannotBringBackAHolderWhosePermitIsGone(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url() + "&timeout=1m");
    share(store, "job", "steady", LONG_LEASE, 2);
    share(store, "job", "late", ofSeconds(2), 2);
    String hold = "SELECT 1 FROM %s WHERE name = 'job' AND sharer = 'late' FOR UPDATE";
    Connection delay = openTransaction(server, hold.formatted(table));
    Future<Boolean> renewal = inBackground(() -> store.renew("job", "late", LONG_LEASE));
    String now = product == POSTGRESQL ? "now()" : "UTC_TIMESTAMP(6)";
    await().until(() -> rows(server, "sharer = 'late' AND expires_at < " + now) == 1);
    long waiting = running(server);
    Future<Attempt> third = inBackground(() -> share(store, "job", "third", LONG_LEASE, 2));
    await().until(() -> third.isDone() || running(server) > waiting);

    delay.rollback();

    assertThat(result(renewal)).isNotEqualTo(result(third).isGranted());
  }

  private boolean isRowLocked(SqlServer server, String name) {
    try {
      server.execute(lockRow(name) + " NOWAIT");
      return false;
    } catch (IllegalStateException locked) {
      return true;
    }
  }
}
