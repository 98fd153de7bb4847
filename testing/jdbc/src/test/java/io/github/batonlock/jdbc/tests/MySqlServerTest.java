package io.github.batonlock.jdbc.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.LockStore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What happens only on MySQL, which the matrix installs. */
@Tag("slow")
class MySqlServerTest extends SqlFixture {
  @Test
  void aGrantIsCommittedAfterTheDriverHasReconnectedByItself() throws Exception {
    SqlServer server = closing(SqlServer.start(SqlProduct.MYSQL));
    server.execute("SET GLOBAL autocommit = 0"); // As an option, it stops 8.0 from initializing.
    String url =
        server
            .url()
            .replace("jdbc:mysql", "jdbc:mariadb:sequential")
            .replace("=DISABLED", "=disable");
    LockStore store = store(url);
    take(store, "before", "a");
    server.killConnections();
    Thread.sleep(600); // From then on the pool checks a connection, and the driver mends it.

    take(store, "after", "a");

    assertThat(rows(server, "owner = 'a'")).isEqualTo(2);
  }
}
