package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.MARIADB;
import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.testing.Warnings;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TokensTest extends SqlFixture {
  private static final long A_QUARTER_HOUR = 900_000_000L;

  @OnEachDatabase
  void sessionsInOtherTimeZonesAgreeOnLeasesAndTokens(SqlProduct product) {
    String url = Servers.shared(product).url();
    LockStore east = inZone(product, url, "+13:00");
    LockStore west = inZone(product, url, "-11:00");

    List<Long> tokens = new ArrayList<>();
    for (LockStore holder : List.of(east, west, east)) {
      LockStore rival = holder.equals(east) ? west : east;
      tokens.add(take(holder, "job", "holder"));
      assertThat(rival.tryAcquire("job", "rival", LONG_LEASE).remaining().orElseThrow())
          .isBetween(LONG_LEASE.minus(PATIENCE), LONG_LEASE);
      assertThat(rival.release("job", "holder")).isTrue();
      Servers.shared(product).execute("DELETE FROM " + table); // As a sweep does.
    }
    assertThat(tokens).isSorted().doesNotHaveDuplicates();
  }

  @OnEachDatabase
  void aSweepDeletesOldRowsOfNamesThatNobodyHolds(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url());
    long last = 0;
    for (int i = 0; i < 250; i++) {
      last = store.tryAcquire("lapsed é " + i, "a", ofMillis(1)).fencingToken();
    }
    take(store, "released", "a");
    store.release("released", "a");
    take(store, "held", "a");
    share(store, "read", "live", LONG_LEASE, READER);
    share(store, "read", "dead", ofMillis(1), READER);
    server.execute("UPDATE " + table + " SET token = token - " + A_QUARTER_HOUR);
    take(store, "recent", "a");
    store.release("recent", "a");

    LockStore newNode = store(server.url());
    assertThat(newNode.tryAcquire("held", "b", LONG_LEASE).isGranted()).isFalse();

    await().until(() -> rows(server, "1 = 1") == 4);
    assertThat(rows(server, "name IN ('held', 'read', 'recent') AND sharer <> 'dead'"))
        .isEqualTo(4);
    assertThat(newNode.tryAcquire("read", "b", LONG_LEASE).isGranted()).isFalse();
    assertThat(take(newNode, "lapsed é 249", "b")).isGreaterThan(last);
  }

  @OnEachDatabase
  void aSweepSparesANameThatWasSharedWhileItWaitedForTheRow(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url());
    for (String name : List.of("job", "old")) {
      take(store, name, "a");
      store.release(name, "a");
    }
    store.close(); // So that its own first sweep is over.
    server.execute("UPDATE " + table + " SET token = token - " + A_QUARTER_HOUR);
    String grant =
        "UPDATE %s SET token = token + 1, holder_limit = 2 WHERE name = 'job' AND sharer = ''";
    Connection joining = openTransaction(server, grant.formatted(table));

    store(server.url() + "&timeout=1m").ability(Inspection.class).orElseThrow().holder("any");
    await().until(() -> running(server) == 1);
    joining.commit();

    await().until(() -> rows(server, "name = 'old'") == 0);
    assertThat(rows(server, "name = 'job'")).isOne();
  }

  @OnEachDatabase
  void aCrashLosesNeitherAGrantNorItsToken(SqlProduct product) throws Exception {
    // With these, PostgreSQL would keep the latest commits only in its memory.
    String[] lazy = {"synchronous_commit=off", "wal_writer_delay=10s"};
    SqlServer server =
        closing(SqlServer.start(product, product == POSTGRESQL ? lazy : new String[0]));
    LockStore store = store(server.url());
    long before = take(store, "job", "a");
    server.restart();
    take(store(pool(server.url(), 2)), "borrowed", "a");

    server.restart();

    LockStore after = store(server.url());
    assertThat(after.tryAcquire("borrowed", "b", LONG_LEASE).isGranted()).isFalse();
    assertThat(after.tryAcquire("job", "b", LONG_LEASE).isGranted()).isFalse();
    assertThat(after.release("job", "a")).isTrue();
    assertThat(take(after, "job", "b")).isGreaterThan(before);
  }

  @Test
  void aServerThatMayLoseCommitsGetsAWarning() {
    Warnings warnings = closing(new Warnings());

    take(store(Servers.shared(MARIADB).url()), "job", "a"); // It does not wait for the disk.

    assertThat(warnings.containing("innodb_flush_log_at_trx_commit = 2")).isNotEmpty();
  }

  private LockStore inZone(SqlProduct product, String url, String offset) {
    HikariDataSource pool = pool(url, 2);
    String set = product == POSTGRESQL ? "SET TIME ZONE '%s'" : "SET time_zone = '%s'";
    pool.setConnectionInitSql(set.formatted(offset));
    return store(pool);
  }
}
