package io.github.batonlock.jdbc.tests;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.internal.connection.Source;
import io.github.batonlock.jdbc.internal.lock.SqlLockStore;
import io.github.batonlock.spi.LockStore;
import net.jqwik.api.Tag;

/** The kit on an application's pool with the least helpful settings. */
@Tag("slow")
class DataSourceTckTest extends SqlTck {
  @Override
  protected String url() {
    return Servers.shared(Servers.products().findFirst().orElseThrow()).url();
  }

  @Override
  protected LockStore openStoreUnderTest(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setAutoCommit(false);
    pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
    pool.setMinimumIdle(1);
    pool.setConnectionTimeout(TIMEOUT.toMillis());
    pool.setInitializationFailTimeout(-1);
    // As JdbcStore.of does, but the pool has to be closed too. That waits for its logins, which
    // have no timeout, and is no part of the store's close.
    Runnable closePool = () -> Threads.daemon("test-close", pool::close).start();
    Source borrowed =
        new Source(pool::getConnection, pool::getConnection, "the database", true, closePool);
    return SqlLockStore.open(borrowed, JdbcOptions.defaults().withTimeout(TIMEOUT));
  }
}
