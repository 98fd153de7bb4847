package io.github.batonlock.examples.manual;

import io.github.batonlock.Lease;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A table that refuses a holder who has been overtaken. The connection is in auto-commit mode. */
final class FencedAccounts {
  private final Connection db;

  FencedAccounts(Connection db) {
    this.db = db;
  }

  /** Claims the row for this lease, and only then reads it. */
  long read(long id, Lease lease) throws SQLException {
    long token = lease.fencingToken();
    update("UPDATE account SET fence = ? WHERE id = ? AND fence <= ?", token, id, token);
    return balance(id);
  }

  /** Writes only if no later holder has claimed the row. */
  void write(long id, long balance, Lease lease) throws SQLException {
    long token = lease.fencingToken();
    update("UPDATE account SET balance = ? WHERE id = ? AND fence = ?", balance, id, token);
  }

  long balance(long id) throws SQLException {
    try (PreparedStatement query =
        db.prepareStatement("SELECT balance FROM account WHERE id = ?")) {
      query.setLong(1, id);
      try (ResultSet row = query.executeQuery()) {
        row.next();
        return row.getLong(1);
      }
    }
  }

  private void update(String sql, long... values) throws SQLException {
    try (PreparedStatement update = db.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        update.setLong(i + 1, values[i]);
      }
      if (update.executeUpdate() == 0) {
        throw new IllegalStateException("A later holder has this account.");
      }
    }
  }
}
