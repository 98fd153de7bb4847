package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.JdbcStore;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.LockStore;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.stream.Stream;

class TableTest extends SqlFixture {
  @OnEachDatabase
  void nodesThatRaceToMakeTheTableAllGetAnAnswer(SqlProduct product) throws Exception {
    HikariDataSource pool = pool(Servers.shared(product).url(), 6);
    for (int round = 0; round < 10; round++) {
      JdbcOptions fresh = options.withTable(table + "_" + round);
      List<LockStore> nodes =
          Stream.generate(() -> closing(JdbcStore.of(pool, fresh))).limit(6).toList();

      assertThat(race(6, i -> nodes.get(i).tryAcquire("job", "node" + i, LONG_LEASE).isGranted()))
          .containsOnlyOnce(true);
    }
  }

  @OnEachDatabase
  void aUserWhoMayNotCreateItIsToldWhatToRunAndThatIsEnough(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    String user = table + "_user";
    addUser(server, user, "pw");
    LockStore store = store(server.url(server.port(), user, "pw"));

    Throwable thrown = catchThrowable(() -> take(store, "job", "a"));

    assertThat(thrown)
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContainingAll(table + " is missing", "denied");
    String advice = thrown.getMessage().substring(thrown.getMessage().indexOf("CREATE TABLE IF"));
    server.execute(advice.replace("<Baton's user>", user).split(";\n"));
    take(store, "job", "a");
    assertThat(share(store, "report", "a", LONG_LEASE, READER).isGranted()).isTrue();
    assertThat(store.renew("job", "a", LONG_LEASE)).isTrue();
    assertThat(store.release("job", "a") && store.release("report", "a")).isTrue();
  }

  @OnEachDatabase
  void withCreationOffTheShippedFileMakesTheTable(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url() + "&createTable=false");
    assertThatThrownBy(() -> take(store, "job", "a"))
        .hasMessageContainingAll("createTable is off", "CREATE TABLE");

    try (InputStream file =
            JdbcStore.class.getResourceAsStream(
                product == POSTGRESQL ? "postgresql.sql" : "mysql.sql");
        Connection flyway = DriverManager.getConnection(server.url())) {
      execute(flyway, new String(file.readAllBytes(), UTF_8).replace("baton_locks", table));
    }

    assertThat(take(store, "job", "a")).isPositive();
  }

  @OnEachDatabase
  void theTableMayBeInASchemaAndHaveAReservedName(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    String grant =
        product == POSTGRESQL ? "GRANT ALL ON SCHEMA %s TO %s" : "GRANT ALL ON %s.* TO %s";
    server.execute("CREATE SCHEMA " + table, grant.formatted(table, SqlServer.USER));
    HikariDataSource pool = pool(server.url(), 2);

    take(closing(JdbcStore.of(pool, options.withTable(table + ".Order"))), "job", "a");

    assertThat(server.text("SELECT owner FROM " + table + "." + quoted(server, "order")))
        .isEqualTo("a");
  }

  @OnEachDatabase
  void anotherProgramsTableIsRefused(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    try (Connection connection = DriverManager.getConnection(server.url())) {
      execute(connection, "CREATE TABLE " + table + " (name VARCHAR(64), locked_by VARCHAR(64))");
    }

    assertThatThrownBy(() -> take(store(server.url()), "job", "a"))
        .hasMessageContaining("has other columns than Baton's");
  }

  @OnEachDatabase
  void aTableThatACrashWouldEmptyIsRefused(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    take(store(server.url()), "job", "a");
    server.execute(
        "ALTER TABLE " + table + (product == POSTGRESQL ? " SET UNLOGGED" : " ENGINE = MEMORY"));

    assertThatThrownBy(() -> take(store(server.url()), "other", "a"))
        .hasMessageContaining("could lose its locks in a crash");
  }

  @OnEachDatabase
  void aNewerFormatIsRefused(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    take(store(server.url()), "job", "a");
    String comment = product == POSTGRESQL ? "COMMENT ON TABLE %s IS" : "ALTER TABLE %s COMMENT";
    server.execute(comment.formatted(table) + " 'Baton format 2'");

    assertThatThrownBy(() -> take(store(server.url()), "other", "a"))
        .hasMessageContaining("Upgrade Baton");
  }

  @OnEachDatabase
  void aTableThatWasDroppedIsMadeAgain(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    DistributedLock lock = locks(store(server.url())).lock("job");
    Lease before = take(lock);
    before.close();

    server.execute("DROP TABLE " + table);

    assertThat(take(lock).fencingToken()).isGreaterThan(before.fencingToken());
  }
}
