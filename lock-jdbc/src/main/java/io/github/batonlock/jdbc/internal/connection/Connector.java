package io.github.batonlock.jdbc.internal.connection;

import java.sql.Connection;
import java.sql.SQLException;

/** A way to get a connection, be it a new one or one from a pool. */
public interface Connector {
  Connection connect() throws SQLException;
}
