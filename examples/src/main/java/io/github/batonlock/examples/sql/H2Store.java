package io.github.batonlock.examples.sql;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A row for each name. Each change is one statement, and only the database's clock tells time. */
final class H2Store implements LockStore {
  /** A row outlives its holders, because it remembers the name's last token. */
  static final String TABLE =
      """
      CREATE TABLE locks (
        name  VARCHAR(1024) PRIMARY KEY,
        owner VARCHAR(255),
        ends  TIMESTAMP WITH TIME ZONE,
        token BIGINT NOT NULL DEFAULT 0)""";

  private static final String ADD_ROW =
      "INSERT INTO locks (name) SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM locks WHERE name = ?1)";
  private static final String ACQUIRE =
      """
      SELECT token FROM FINAL TABLE (
        UPDATE locks
        SET owner = ?2, ends = DATEADD(MILLISECOND, ?3, CURRENT_TIMESTAMP), token = token + 1
        WHERE name = ?1 AND (owner IS NULL OR owner = ?2 OR ends <= CURRENT_TIMESTAMP))""";
  private static final String RENEW =
      """
      UPDATE locks SET ends = DATEADD(MILLISECOND, ?3, CURRENT_TIMESTAMP)
      WHERE name = ?1 AND owner = ?2 AND ends > CURRENT_TIMESTAMP""";
  private static final String RELEASE =
      "UPDATE locks SET owner = NULL WHERE name = ?1 AND owner = ?2 AND ends > CURRENT_TIMESTAMP";
  private static final String DUPLICATE_KEY = "23505";

  /**
   * H2's own states for a lock timeout, a concurrent update, a broken connection and a shutdown.
   */
  private static final Set<String> PASSING = Set.of("HYT00", "90131", "90067", "90098", "90121");

  private final String url;
  private final Queue<Connection> idle = new ConcurrentLinkedQueue<>();

  H2Store(String url) {
    this.url = url;
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    execute(H2Store::addRow, ADD_ROW, name);
    return execute(H2Store::attempt, ACQUIRE, name, owner, lease.toMillis());
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return execute(PreparedStatement::executeUpdate, RENEW, name, owner, lease.toMillis()) == 1;
  }

  @Override
  public boolean release(String name, String owner) {
    return execute(PreparedStatement::executeUpdate, RELEASE, name, owner) == 1;
  }

  @Override
  public void close() {
    for (Connection connection; (connection = idle.poll()) != null; ) {
      discard(connection);
    }
  }

  private static int addRow(PreparedStatement insert) throws SQLException {
    try {
      return insert.executeUpdate();
    } catch (SQLException e) {
      if (DUPLICATE_KEY.equals(e.getSQLState())) {
        return 0; // Another client added it first.
      }
      throw e;
    }
  }

  private static Attempt attempt(PreparedStatement update) throws SQLException {
    try (ResultSet row = update.executeQuery()) {
      return row.next() ? Attempt.granted(row.getLong(1)) : Attempt.busy();
    }
  }

  private interface Execution<T> {
    T of(PreparedStatement statement) throws SQLException;
  }

  /** Never tries again: a release that ran twice would answer false the second time. */
  private <T> T execute(Execution<T> execution, String sql, Object... values) {
    Connection connection = idle.poll();
    try {
      if (connection == null) {
        connection = DriverManager.getConnection(url + ";NETWORK_TIMEOUT=2000");
      }
      T result;
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        for (int i = 0; i < values.length; i++) {
          statement.setObject(i + 1, values[i]);
        }
        result = execution.of(statement);
      }
      idle.add(connection);
      return result;
    } catch (SQLException e) {
      if (connection != null) {
        discard(connection); // Its reply may still come, and be taken for the next one's.
      }
      // The driver's message may repeat the URL and its password, so only the code is passed on.
      String message = "H2 failed with error " + e.getErrorCode() + ".";
      throw mayPass(e)
          ? new StoreUnavailableException(message, null)
          : new LockStoreException(message, null);
    }
  }

  /**
   * In every database, class 08 is a failed connection and class 40 a rollback, as in a deadlock.
   */
  private static boolean mayPass(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return state.startsWith("08") || state.startsWith("40") || PASSING.contains(state);
  }

  private static void discard(Connection connection) {
    try {
      connection.close();
    } catch (SQLException alreadyBroken) {
      // There is nothing left to give back.
    }
  }
}
