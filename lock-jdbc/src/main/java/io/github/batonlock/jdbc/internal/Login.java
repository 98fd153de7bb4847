package io.github.batonlock.jdbc.internal;

import java.sql.Connection;
import java.sql.SQLException;

/** A way to make a new connection. */
public interface Login {
  Connection connect() throws SQLException;
}
