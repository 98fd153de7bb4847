package io.github.batonlock.jdbc.internal.connection;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.postgresql.PGConnection;

/**
 * Tells whether a PostgreSQL connection is a session of its own. Behind a pooler such as PgBouncer,
 * each transaction may run in another session, so a {@code LISTEN} or a named prepared statement
 * would end up with someone else.
 */
public final class Poolers {
  private Poolers() {}

  /** At login, a pooler gives a process id that it has made up. */
  public static boolean isDirect(Connection connection) throws SQLException {
    if (!connection.isWrapperFor(PGConnection.class)) {
      return false;
    }
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
      return row.next() && row.getInt(1) == connection.unwrap(PGConnection.class).getBackendPID();
    }
  }

  /** Spares the server from planning each statement anew, where that is safe. */
  public static void prepareStatementsIfDirect(Connection connection) throws SQLException {
    connection.unwrap(PGConnection.class).setPrepareThreshold(isDirect(connection) ? 1 : 0);
  }
}
