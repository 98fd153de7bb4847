package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.internal.connection.Poolers;
import io.github.batonlock.spi.Attempt;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The statements for PostgreSQL. */
final class PostgresDialect extends Dialect {
  /**
   * Takes the timeout, and whether the settings end with the transaction. With {@code
   * synchronous_commit} off, a crash could undo a grant.
   */
  private static final String SETTINGS =
      """
      SELECT set_config('statement_timeout', '%1$s', %2$s),
        set_config('idle_in_transaction_session_timeout', '%1$s', %2$s),
        set_config('synchronous_commit',
          replace(current_setting('synchronous_commit'), 'off', 'on'), %2$s)""";

  private static final int STATEMENTS_IN_BEGIN = 2;

  /** It looks before it inserts, to spare a refusal the row lock, which would be a write. */
  private static final String TAKE_EXCLUSIVELY =
      """
      WITH refused AS (
        SELECT owner, holder_limit, {time_left} AS time_left FROM {table} held
        WHERE name = :name AND sharer = '' AND NOT (%1$s)),
      granted AS (
        INSERT INTO {table} AS held (name, sharer, owner, holder_limit, expires_at, token)
        SELECT :name, '', :owner, 1, {end}, {clock} WHERE NOT EXISTS (SELECT FROM refused)
        ON CONFLICT (name, sharer) DO UPDATE
        SET owner = excluded.owner, expires_at = {end},
          token = GREATEST(held.token + 1, excluded.token), awaited = false
        WHERE %1$s
        RETURNING token)
      SELECT true, token, NULL FROM granted
      UNION ALL SELECT false, time_left, owner FROM refused WHERE holder_limit = 1"""
          .formatted(Claims.mayBeTakenExclusively("held."));

  /** If the row is there, this locks it without changing it. */
  private static final String ADD_NAME =
      Claims.NEW_NAME + " ON CONFLICT (name, sharer) DO UPDATE SET token = 0 WHERE false";

  /** Two statements, because only one that starts after the lock sees every earlier grant. */
  private static final String JOIN =
      ADD_NAME
          + """
          ;
          INSERT INTO {table} (name, sharer, owner, holder_limit, expires_at, token)
          %s
          ON CONFLICT (name, sharer) DO UPDATE
          SET owner = excluded.owner, holder_limit = excluded.holder_limit,
            expires_at = {end}, token = excluded.token, awaited = false
          RETURNING true, token"""
              .formatted(Claims.grantedRows("next_token", ""));

  /** Only if someone listens: commits that notify take turns across the whole server. */
  private static final String AND_NOTIFY =
      """

      RETURNING CASE
        WHEN awaited OR EXISTS (SELECT FROM {table} WHERE name = :name AND sharer = '' AND awaited)
        THEN pg_notify('{channel}', :name) END""";

  private static final String FIND_TABLE =
      """
      SELECT COALESCE(obj_description(oid, 'pg_class'), ''), relpersistence = 'p'
      FROM pg_class WHERE oid = to_regclass('{table}')""";

  private final String begin;
  private final String setUp;

  PostgresDialect(JdbcOptions options) {
    super(words(options.table()));
    long timeout = options.timeout().toMillis() / 2;
    this.begin =
        "BEGIN ISOLATION LEVEL READ COMMITTED; " + SETTINGS.formatted(timeout, true) + "; ";
    this.setUp =
        "SET default_transaction_isolation = 'read committed'; "
            + SETTINGS.formatted(timeout, false);
  }

  private static Map<String, String> words(String table) {
    String micros = "CAST(EXTRACT(EPOCH FROM %s) * 1000000 AS bigint)";
    return Map.of(
        "table", quote(table, "\""),
        "table_by_key", quote(table, "\""),
        "channel", table.substring(table.indexOf('.') + 1),
        "now", "statement_timestamp()",
        "clock", micros.formatted("statement_timestamp()"),
        "end", "clock_timestamp() + :lease * INTERVAL '1 microsecond'",
        "time_left", micros.formatted("expires_at - statement_timestamp()"));
  }

  /** On a session that may be anyone's, a transaction with the settings goes round the SQL. */
  @Override
  <T> T run(Session session, Sql sql, Map<String, ?> values, Reader<T> reader) throws SQLException {
    Connection connection = session.connection();
    if (session.isSetUp() && sql.statements() == 1) {
      try (PreparedStatement alone = connection.prepareStatement(sql.text())) {
        execute(alone, sql, values);
        return reader.read(alone);
      }
    }
    try (PreparedStatement all = connection.prepareStatement(begin + sql.text() + "; COMMIT")) {
      execute(all, sql, values);
      for (int i = 1; i < STATEMENTS_IN_BEGIN + sql.statements(); i++) {
        all.getMoreResults();
      }
      return reader.read(all);
    } catch (SQLException e) {
      try {
        rollBack(connection);
      } catch (SQLException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  private static void execute(PreparedStatement statement, Sql sql, Map<String, ?> values)
      throws SQLException {
    for (int i = 0; i < sql.parameters().size(); i++) {
      statement.setObject(i + 1, values.get(sql.parameters().get(i)));
    }
    statement.execute();
  }

  /** After an error the server skips the COMMIT, and the transaction stays open. */
  private static void rollBack(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("ROLLBACK");
    } catch (SQLException broken) {
      connection.abort(Runnable::run);
    }
  }

  @Override
  boolean setUp(Connection connection) throws SQLException {
    if (!Poolers.isDirect(connection)) {
      return false;
    }
    try (Statement statement = connection.createStatement()) {
      statement.execute(setUp);
    }
    return true;
  }

  /** A pool may lend a connection on which it has only read, as to set the schema. */
  @Override
  Commits commitsOf(Connection connection) throws SQLException {
    if (!isIdle(connection) && hasWritten(connection)) {
      return Commits.WITH_OTHER_WORK;
    }
    return connection.getAutoCommit() ? Commits.EACH_STATEMENT : Commits.ON_REQUEST;
  }

  @Override
  void setAutoCommit(Connection connection, boolean on) throws SQLException {
    connection.setAutoCommit(on);
  }

  /** JDBC forbids this call in a transaction, which the driver can tell without a request. */
  private static boolean isIdle(Connection connection) {
    try {
      connection.setReadOnly(connection.isReadOnly());
      return true;
    } catch (SQLException inTransaction) {
      return false;
    }
  }

  private static boolean hasWritten(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT txid_current_if_assigned() IS NOT NULL")) {
      return row.next() && row.getBoolean(1);
    }
  }

  @Override
  String ddlFile() {
    return "postgresql.sql";
  }

  @Override
  String findTable() {
    return FIND_TABLE;
  }

  /** {@code fsync} is left out: it is off only on servers whose data is meant to be lost. */
  @Override
  List<String> unsafeSettings(Session session) {
    return List.of();
  }

  @Override
  Optional<Attempt> takeExclusively(Session session, Map<String, ?> claim) throws SQLException {
    return session.run(TAKE_EXCLUSIVELY, claim, PostgresDialect::answer);
  }

  /** {@link #JOIN} adds it, in the same commit as the grant. */
  @Override
  void addName(Session session, Map<String, ?> claim) {}

  @Override
  Optional<Attempt> join(Session session, Map<String, ?> claim) throws SQLException {
    return session.run(JOIN, claim, PostgresDialect::answer);
  }

  @Override
  boolean free(Session session, String template, Map<String, ?> values) throws SQLException {
    return session.run(template + AND_NOTIFY, values, freed -> freed.getResultSet().next());
  }

  /** A row says whether the claim was granted, and has the token or the holder's time and id. */
  private static Optional<Attempt> answer(Statement statement) throws SQLException {
    ResultSet row = statement.getResultSet();
    if (!row.next()) {
      return Optional.empty();
    }
    return Optional.of(
        row.getBoolean(1)
            ? Attempt.granted(row.getLong(2))
            : Claims.busyFor(row.getLong(2)).heldBy(row.getString(3)));
  }
}
