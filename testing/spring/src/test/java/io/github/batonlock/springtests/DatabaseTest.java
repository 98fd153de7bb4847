package io.github.batonlock.springtests;

import static io.github.batonlock.servers.SqlServer.PASSWORD;
import static io.github.batonlock.servers.SqlServer.USER;
import static io.github.batonlock.springtests.Apps.assertThatStartFails;
import static io.github.batonlock.testing.Eventually.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.UserCredentialsDataSourceAdapter;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Locks in a real database. {@link DatabaseSettingsTest} has what is refused without one. */
class DatabaseTest {
  @AutoClose private static final SqlServer POSTGRES = SqlServer.start(SqlProduct.POSTGRESQL);

  private static final String BARE_URL = POSTGRES.url().replaceFirst("\\?.*", "");
  private static final String LOG_INFO = "logging.level.io.github.batonlock=info";
  private static final int POOL_SIZE = 10;

  static class Orders {
    @Autowired JdbcTemplate jdbc;

    @Locked(name = "order", key = "#id", waitFor = "30s")
    @Transactional
    public void place(int id, Runnable meanwhile) {
      jdbc.update("INSERT INTO orders VALUES (?)", id);
      meanwhile.run();
    }
  }

  @Test
  void transactionsThatHoldTheWholePoolTakeRenewAndConfirmTheirLocks() {
    try (var app = shop(POSTGRES, "baton.lease=3s")) {
      Phaser allInTransactions = new Phaser(POOL_SIZE);
      Phaser allRenewed = new Phaser(POOL_SIZE);
      Runnable outlastARenewal =
          () -> {
            String name = CurrentLease.get().name();
            String end = "SELECT expires_at FROM baton_locks WHERE name = '" + name + "'";
            JdbcTemplate jdbc = app.getBean(JdbcTemplate.class);
            String first = jdbc.queryForObject(end, String.class);
            await()
                .pollInSameThread()
                .until(() -> !jdbc.queryForObject(end, String.class).equals(first));
            allRenewed.arriveAndAwaitAdvance();
          };
      List<CompletableFuture<Void>> orders =
          IntStream.range(0, POOL_SIZE)
              .mapToObj(
                  id ->
                      inTransaction(
                          app,
                          () -> {
                            allInTransactions.arriveAndAwaitAdvance();
                            app.getBean(Orders.class).place(id, outlastARenewal);
                          }))
              .toList();

      orders.forEach(Outcomes::resultOf);
      assertThat(POSTGRES.number("SELECT count(*) FROM orders")).isEqualTo(POOL_SIZE);
      assertThat(app.getBean(MeterRegistry.class).get("hikaricp.connections.max").gauges())
          .as("the metrics of pools")
          .singleElement()
          .matches(size -> size.value() == POOL_SIZE);
    }
  }

  @Test
  void theCheckBeforeTheCommitAndTheHealthIndicatorAskTheDatabase() {
    try (var app = shop(POSTGRES, "baton.table=watched")) {
      assertCheckedBeforeTheCommit(app, POSTGRES, "watched");

      assertThat(Boot.health(app)).isEqualTo("UP");
      POSTGRES.execute("REVOKE ALL ON watched FROM " + USER);
      assertThat(Boot.health(app)).isEqualTo("DOWN");
    }
  }

  @Test
  void mariaDbServesToo() {
    try (SqlServer mariaDb = SqlServer.start(SqlProduct.MARIADB);
        var app = shop(mariaDb)) {
      assertCheckedBeforeTheCommit(app, mariaDb, "baton_locks");
    }
  }

  @Test
  void oneLineSaysWhereTheLocksAreWithoutThePassword() {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(POSTGRES.url());

    assertThat(Logged.during(() -> on(pool, LOG_INFO).close()))
        .singleElement()
        .asString()
        .contains("Locks are in the application's database at " + BARE_URL, "table=baton_locks")
        .doesNotContain(PASSWORD);
  }

  @Test
  void aUrlNeedsNoDataSourceAndTakesTheProperties() {
    Object[] settings = {
      "baton.url=" + POSTGRES.url() + "&table=by_url&timeout=7s",
      "baton.table=By_Url",
      "baton.max-connections=3",
      LOG_INFO
    };
    Runnable run =
        () -> {
          try (var app = Apps.withRedis(settings)) {
            assertLocksIn("by_url", app);
          }
        };

    assertThat(Logged.during(run))
        .anyMatch(line -> line.matches(".*table=by_url .*timeout=7000ms maxConnections=3"))
        .noneMatch(line -> line.contains(PASSWORD));
  }

  static Stream<Named<DataSource>> dataSources() {
    HikariDataSource byClass = new HikariDataSource();
    byClass.setDataSourceClassName(PGSimpleDataSource.class.getName());
    byClass.addDataSourceProperty("url", POSTGRES.url());
    PGSimpleDataSource drivers = new PGSimpleDataSource();
    drivers.setUrl(POSTGRES.url());
    HikariDataSource around = new HikariDataSource();
    around.setDataSource(drivers);
    HikariDataSource readOnly = pool();
    readOnly.setReadOnly(true);
    readOnly.setAutoCommit(false);
    readOnly.addDataSourceProperty("readOnlyMode", "always");
    var login = new UserCredentialsDataSourceAdapter();
    login.setTargetDataSource(new DriverManagerDataSource(BARE_URL));
    login.setUsername(USER);
    login.setPassword(PASSWORD);
    return Stream.of(
        named("a pool with a DataSource class", byClass),
        named("a pool around a DataSource", around),
        named("a read-only pool without autocommit", readOnly),
        named("the driver's", drivers),
        named("an unpooled one behind a login", login));
  }

  @ParameterizedTest
  @MethodSource("dataSources")
  void theDatabaseIsReachedAsTheDataSourceReachesIt(DataSource dataSource) {
    int jvmsLoginTimeout = DriverManager.getLoginTimeout();

    try (var app = on(dataSource, "baton.timeout=17s")) {
      assertLocksIn("baton_locks", app);
    }

    assertThat(DriverManager.getLoginTimeout()).isEqualTo(jvmsLoginTimeout);
  }

  @Test
  void aPoolBehindSpringsProxiesIsNotBorrowedFrom() throws Exception {
    try (HikariDataSource pool = pool()) {
      pool.setMaximumPoolSize(1);
      var proxy = new TransactionAwareDataSourceProxy(new LazyConnectionDataSourceProxy(pool));

      try (Connection theOnlyOne = pool.getConnection();
          var app = on(proxy)) {
        assertLocksIn("baton_locks", app);
      }
    }
  }

  @Test
  void theSchemaComesFromThePoolItsDriverPropertiesOrItsInitSql() {
    Map<String, Consumer<HikariDataSource>> ways =
        Map.of(
            "by_schema", pool -> pool.setSchema("by_schema"),
            "by_property", pool -> pool.addDataSourceProperty("currentSchema", "by_property"),
            "by_sql", pool -> pool.setConnectionInitSql("SET search_path = by_sql"));
    ways.forEach(
        (schema, way) -> {
          POSTGRES.execute("CREATE SCHEMA " + schema + " AUTHORIZATION " + USER);
          HikariDataSource pool = pool();
          way.accept(pool);
          try (var app = on(pool)) {
            assertLocksIn(schema + ".baton_locks", app);
          }
        });
  }

  @Test
  void aPasswordThatIsSetOnThePoolLaterIsUsedForNewConnections() {
    HikariDataSource pool = pool();
    assertRotates(pool, "set_later", pool::setCredentials);
  }

  @Test
  void aPasswordThatThePoolAsksForIsAskedForEachNewConnection() {
    AtomicReference<Credentials> vault = new AtomicReference<>();
    HikariDataSource pool = Boot.poolThatAsks(vault::get);
    pool.setJdbcUrl(BARE_URL);
    assertRotates(pool, "asked_for", vault::set);
  }

  @Test
  void aWrongPasswordFailsTheStartUp() {
    HikariDataSource pool = pool();
    pool.setPassword("hunter2");

    assertThatStartFails(() -> on(pool))
        .hasStackTraceContaining("password authentication failed")
        .satisfies(
            failure -> assertThat(Throwables.getStackTrace(failure)).doesNotContain("hunter2"));
  }

  @Test
  void aMigrationMayCreateTheTableAfterTheLocksBeanExists() throws Exception {
    String ddl =
        new ClassPathResource("io/github/batonlock/jdbc/postgresql.sql").getContentAsString(UTF_8);

    try (var app = on(pool(), "baton.table=migrated", "baton.create-table= Off")) {
      assertThatThrownBy(() -> new Probe(app.getBean(Locks.class)).take("job"))
          .isInstanceOf(LockStoreException.class)
          .hasMessageContaining("migrated");

      new JdbcTemplate(app.getBean(DataSource.class))
          .execute(ddl.replace("baton_locks", "migrated"));

      assertLocksIn("migrated", app);
    }
  }

  @Test
  void locksOutliveTheApplicationsPoolAndLeaveNoConnectionBehind() {
    HikariDataSource pool = pool();
    pool.addDataSourceProperty("ApplicationName", "leaving");
    String sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'leaving'";
    CompletableFuture<Boolean> lockedAtTheEnd = new CompletableFuture<>();

    try (var app = on(pool, LastWords.class)) {
      Locks locks = app.getBean(Locks.class);
      app.getBean(LastWords.class).words =
          () -> {
            pool.close();
            lockedAtTheEnd.complete(locks.lock("last").runIfFree(Lease::confirm));
          };
      await().until(() -> POSTGRES.number(sessions) > 0);
    }

    assertThat(lockedAtTheEnd).isCompletedWithValue(true);
    await().until(() -> POSTGRES.number(sessions) == 0);
  }

  static class LastWords implements DisposableBean {
    Runnable words;

    @Override
    public void destroy() {
      words.run();
    }
  }

  private static void assertRotates(
      HikariDataSource pool, String user, Consumer<Credentials> tellThePool) {
    POSTGRES.execute("CREATE USER %s PASSWORD 'old' IN ROLE %s".formatted(user, USER));
    tellThePool.accept(Credentials.of(user, "old"));
    try (var app = on(pool, "baton.table=" + user)) {
      assertLocksIn(user, app);

      POSTGRES.execute("ALTER USER " + user + " PASSWORD 'new'");
      tellThePool.accept(Credentials.of(user, "new"));
      POSTGRES.killConnections();

      // A call fails if it gets a killed connection.
      await()
          .ignoreException(StoreUnavailableException.class)
          .untilAsserted(() -> assertLocksIn(user, app));
    }
  }

  private static void assertCheckedBeforeTheCommit(
      ApplicationContext app, SqlServer server, String table) {
    Orders orders = app.getBean(Orders.class);
    orders.place(1, () -> {});

    assertThatThrownBy(() -> orders.place(2, () -> server.execute("DELETE FROM " + table)))
        .isInstanceOf(LeaseLostException.class);
    assertThat(server.number("SELECT sum(id) FROM orders")).isOne();
  }

  private static void assertLocksIn(String table, ApplicationContext app) {
    try (Lease lease = new Probe(app.getBean(Locks.class)).take("job")) {
      assertThat(POSTGRES.number("SELECT token FROM " + table + " WHERE name = 'job'"))
          .isEqualTo(lease.fencingToken());
    }
  }

  private static CompletableFuture<Void> inTransaction(ApplicationContext app, Runnable work) {
    return CompletableFuture.runAsync(
        () -> app.getBean(TransactionTemplate.class).executeWithoutResult(status -> work.run()),
        job -> new Thread(job).start());
  }

  /** As Boot sets it up from properties, beside a Redis that does not answer. */
  private static ConfigurableApplicationContext shop(SqlServer server, Object... more) {
    Stream<Object> parts =
        Stream.of(
            Orders.class,
            "baton.provider= JDBC",
            "spring.datasource.url=" + server.url(),
            "spring.datasource.hikari.maximum-pool-size=" + POOL_SIZE,
            "spring.jmx.enabled=true",
            "management.endpoints.jmx.exposure.include=health");
    var app = Apps.full(Stream.concat(parts, Stream.of(more)).toArray());
    app.getBean(JdbcTemplate.class)
        .batchUpdate("DROP TABLE IF EXISTS orders", "CREATE TABLE orders (id int)");
    return app;
  }

  private static ConfigurableApplicationContext on(DataSource dataSource, Object... more) {
    Stream<Object> parts = Stream.of(Apps.dataSource("main", dataSource), "baton.provider=jdbc");
    return Apps.bare(Stream.concat(parts, Stream.of(more)).toArray());
  }

  private static HikariDataSource pool() {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(BARE_URL);
    pool.setUsername(USER);
    pool.setPassword(PASSWORD);
    return pool;
  }
}
