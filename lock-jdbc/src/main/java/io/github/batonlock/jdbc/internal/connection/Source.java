package io.github.batonlock.jdbc.internal.connection;

import javax.sql.DataSource;

/**
 * Where a store gets its connections.
 *
 * @param direct tries the login at the start. A pool would report a wrong password only after its
 *     whole timeout.
 * @param name is the database in messages
 * @param isBorrowed whether the application may need the same connections
 */
public record Source(
    Connector pool, Connector direct, String name, boolean isBorrowed, Runnable onClose) {

  public static Source borrowing(DataSource dataSource) {
    return new Source(
        dataSource::getConnection, dataSource::getConnection, "the database", true, () -> {});
  }
}
