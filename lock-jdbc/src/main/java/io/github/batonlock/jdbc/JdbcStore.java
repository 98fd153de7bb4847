package io.github.batonlock.jdbc;

import io.github.batonlock.jdbc.internal.connection.Source;
import io.github.batonlock.jdbc.internal.lock.SqlLockStore;
import io.github.batonlock.spi.LockStore;
import javax.sql.DataSource;

/**
 * Makes a store, for {@link io.github.batonlock.Locks.Builder#store}, from a {@code DataSource} for
 * PostgreSQL, MySQL or MariaDB.
 *
 * <p>The store borrows a connection for each call, on a thread of its own, so it never joins the
 * caller's transaction. It gives the connection back as it found it. Closing the store leaves the
 * {@code DataSource} open.
 *
 * <p>A lease cannot be renewed while the {@code DataSource} has no connection to give. If the
 * application can exhaust its pool, give the store a pool of its own, or open a JDBC URL.
 */
public final class JdbcStore {
  private JdbcStore() {}

  /** A store with the default options. */
  public static LockStore of(DataSource dataSource) {
    return of(dataSource, JdbcOptions.defaults());
  }

  /**
   * Connects once to see which database it is, and only warns if that cannot be reached for now.
   *
   * @throws io.github.batonlock.LockStoreException if the login is refused, or the database is of
   *     another kind
   */
  public static LockStore of(DataSource dataSource, JdbcOptions options) {
    return SqlLockStore.open(Source.borrowing(dataSource), options);
  }
}
