package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.PgBouncer;
import io.github.batonlock.servers.SqlServer;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class PgBouncerTest extends SqlFixture {
  @Test
  void aWrongPasswordIsNoOutage() {
    SqlServer server = Servers.shared(POSTGRESQL);
    String url = server.url(closing(PgBouncer.inFrontOf(server)).port(), SqlServer.USER, "wrong");

    assertThatThrownBy(() -> Locks.open(url))
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("authentication failed");
  }

  @Test
  void behindAPoolerNobodyListensAndWaitersStillGetIn() throws Exception {
    SqlServer own = closing(SqlServer.start(POSTGRESQL, "log_statement=all"));
    PgBouncer pooler = closing(PgBouncer.inFrontOf(own));
    Lease holder = take(locks(store(pooler.url())).lock("job"));
    Future<Lease> waiter = locks(store(pooler.url())).lock("job").acquireAsync(PATIENCE);
    await().until(() -> own.log().split("AS held", -1).length > 6); // Several polls.

    holder.close();

    result(waiter).close();
    assertThat(own.log()).doesNotContain("LISTEN", "execute S_", "SET default_");
  }
}
