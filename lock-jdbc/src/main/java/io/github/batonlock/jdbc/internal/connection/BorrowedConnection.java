package io.github.batonlock.jdbc.internal.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;

/** A connection from a {@code DataSource}. Closing it undoes what was set on it here. */
public final class BorrowedConnection implements AutoCloseable {
  private static final int UNCHANGED = -1;

  /** Puts a setting back. */
  public interface Undo {
    void run() throws SQLException;
  }

  private final Connection connection;
  private int earlierTimeout = UNCHANGED;
  private Undo undo = () -> {};
  private boolean discarded;

  public BorrowedConnection(Connection connection) {
    this.connection = connection;
  }

  public Connection get() {
    return connection;
  }

  /** Bounds each read from the socket. A query timeout does not, since it needs the network. */
  public void limitReads(int millis) throws SQLException {
    try {
      earlierTimeout = connection.getNetworkTimeout();
      connection.setNetworkTimeout(Runnable::run, millis);
    } catch (SQLSyntaxErrorException closed) { // That is what MariaDB's driver calls it.
      throw new SQLException(closed.getMessage(), "08003");
    }
  }

  public void undoWith(Undo action) {
    undo = action;
  }

  /** Makes sure that no pool lends the connection again. */
  public void discard() {
    discarded = true;
  }

  /** Does not throw, because the work is done and committed whatever happens here. */
  @Override
  public void close() {
    try (connection) {
      if (discarded || !restore()) {
        connection.abort(Runnable::run);
        // This fails, with the state from which a pool learns that a connection is dead.
        connection.prepareStatement("SELECT 1").close();
      }
    } catch (SQLException e) {
      // The connection is dead, and the pool knows it now.
    }
  }

  private boolean restore() {
    try {
      undo.run();
      if (earlierTimeout != UNCHANGED) {
        connection.setNetworkTimeout(Runnable::run, earlierTimeout);
      }
      return true;
    } catch (SQLException broken) {
      return false;
    }
  }
}
