package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.LockStore;
import java.sql.Connection;
import java.sql.DriverManager;

/** Format 1, as docs/sql.md describes it. Later releases have to pass this test unchanged. */
class StoredFormatTest extends SqlFixture {
  private static final String POSTGRESQL_1 =
      """
      CREATE TABLE %s (name text COLLATE "C" NOT NULL, sharer text COLLATE "C" NOT NULL,
        owner text COLLATE "C", holder_limit integer NOT NULL, expires_at timestamptz NOT NULL,
        token bigint NOT NULL, awaited boolean NOT NULL DEFAULT false,
        PRIMARY KEY (name, sharer))""";
  private static final String MYSQL_1 =
      """
      CREATE TABLE %s (name VARBINARY(1024) NOT NULL, sharer VARBINARY(255) NOT NULL,
        owner VARBINARY(255), holder_limit INT NOT NULL, expires_at DATETIME(6) NOT NULL,
        token BIGINT NOT NULL, PRIMARY KEY (name, sharer))""";
  private static final long AHEAD_OF_THE_CLOCK = 9_000_000_000_000_000L;

  @OnEachDatabase
  void rowsInFormat1AreHonoured(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    try (Connection connection = DriverManager.getConnection(server.url())) {
      execute(
          connection,
          (product == POSTGRESQL ? POSTGRESQL_1 : MYSQL_1).formatted(table),
          """
          INSERT INTO %1$s (name, sharer, owner, holder_limit, expires_at, token) VALUES
            ('job', '', 'old', 1, '2999-01-01', %2$s),
            ('report', '', NULL, 2, '2000-01-01', %2$s),
            ('report', 'old', 'old', 2, '2999-01-01', %2$s)"""
              .formatted(table, AHEAD_OF_THE_CLOCK));
    }
    LockStore store = store(server.url());

    assertThat(store.tryAcquire("job", "new", LONG_LEASE).isGranted()).isFalse();
    assertThat(store.tryAcquire("report", "new", LONG_LEASE).isGranted()).isFalse();
    assertThat(share(store, "report", "new", LONG_LEASE, READER).fencingToken())
        .isEqualTo(AHEAD_OF_THE_CLOCK + 1);
    assertThat(share(store, "report", "third", LONG_LEASE, READER).isGranted()).isFalse();
    assertThat(store.release("job", "old")).isTrue();
    assertThat(take(store, "job", "new")).isEqualTo(AHEAD_OF_THE_CLOCK + 1);
  }

  @OnEachDatabase
  void grantsAndReleasesWriteFormat1(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url());

    long writer = take(store, "job", "w");
    assertThat(
            rows(server, "sharer = '' AND owner = 'w' AND holder_limit = 1 AND token = " + writer))
        .isOne();
    store.release("job", "w");
    assertThat(rows(server, "name = 'job' AND owner IS NULL AND token = " + writer)).isOne();

    long reader = share(store, "job", "r", LONG_LEASE, 3).fencingToken();
    String grant = " AND holder_limit = 3 AND token = " + reader;
    assertThat(rows(server, "sharer = '' AND owner IS NULL" + grant)).isOne();
    assertThat(rows(server, "sharer = 'r' AND owner = 'r'" + grant)).isOne();
    store.release("job", "r");
    assertThat(rows(server, "name = 'job'")).isOne();
  }
}
