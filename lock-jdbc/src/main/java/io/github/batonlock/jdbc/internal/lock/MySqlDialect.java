package io.github.batonlock.jdbc.internal.lock;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.spi.Attempt;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The statements for MySQL and MariaDB. Those that write read only rows that they lock, so they
 * work at any isolation level.
 *
 * <p>MySQL has no {@code RETURNING}, and the row count cannot tell a grant from a refusal. So the
 * answer comes back as the generated key, which {@code LAST_INSERT_ID(x)} sets. An even key is
 * twice a grant's token. An odd one is twice the holder's time left, plus one. 0 is no answer.
 */
final class MySqlDialect extends Dialect {
  private static final int TRANSACTION_IN_PROGRESS = 1568;

  /**
   * Only {@code SYSDATE} moves during a statement, and it is in the session's time zone. A zone's
   * offset changes by whole quarter hours, so the remainder leaves out a change to summer time.
   */
  private static final String SINCE_START =
      "MOD(GREATEST(0, TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6))), 900000000)";

  /** Each assignment sees those before it, so the owner has to come before the expiry. */
  private static final String TAKE_EXCLUSIVELY =
      """
      INSERT INTO {table} (name, sharer, owner, holder_limit, expires_at, token)
      VALUES (:name, '', :owner, 1, {end}, LAST_INSERT_ID(2 * {clock}) DIV 2)
      ON DUPLICATE KEY UPDATE
        token = IF(%1$s,
          LAST_INSERT_ID(2 * GREATEST(token + 1, {clock})) DIV 2,
          token + 0 * LAST_INSERT_ID(IF(holder_limit = 1, 2 * {time_left} + 1, 0))),
        owner = IF(%1$s, :owner, owner),
        expires_at = IF(%1$s, {end}, expires_at)"""
          .formatted(Claims.mayBeTakenExclusively(""));

  private static final String ADD_NAME = Claims.NEW_NAME + " ON DUPLICATE KEY UPDATE token = token";

  /**
   * The name's row is first in the key's order, so it is locked before any holder is counted. This
   * is not a {@code REPLACE}, after which MySQL's driver may give no generated key.
   */
  private static final String JOIN =
      """
      INSERT INTO {table} (name, sharer, owner, holder_limit, expires_at, token)
      SELECT * FROM (%s) AS granted
      ON DUPLICATE KEY UPDATE
        owner = new_owner, holder_limit = new_limit, expires_at = {end}, token = new_token"""
          .formatted(Claims.grantedRows("LAST_INSERT_ID(2 * next_token) DIV 2", "FOR UPDATE"));

  private static final String FIND_TABLE =
      """
      SELECT table_comment, engine = 'InnoDB' FROM information_schema.tables
      WHERE table_schema = {schema} AND table_name = '{table_name}'""";

  private static final String UNSAFE_SETTINGS =
      """
      SELECT CONCAT('innodb_flush_log_at_trx_commit = ', @@innodb_flush_log_at_trx_commit)
      FROM DUAL WHERE @@innodb_flush_log_at_trx_commit IN (0, 2)""";

  /** Only MariaDB reads the comment, and only it has that variable. */
  private static final String COMMITS =
      "SELECT @@autocommit, COALESCE(/*M! @@in_transaction, */ NULL)";

  private final int timeoutSeconds;

  MySqlDialect(JdbcOptions options) {
    super(words(options.table()));
    this.timeoutSeconds = (int) Math.max(1, options.timeout().toSeconds() / 2);
  }

  private static Map<String, String> words(String table) {
    int dot = table.indexOf('.');
    return Map.of(
        "table",
        quote(table, "`"),
        // A scan of a small table would lock every row in it.
        "table_by_key",
        quote(table, "`") + " FORCE INDEX (PRIMARY)",
        "schema",
        dot < 0 ? "DATABASE()" : "'" + table.substring(0, dot) + "'",
        "table_name",
        table.substring(dot + 1),
        "now",
        "UTC_TIMESTAMP(6)",
        "clock",
        "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))",
        "end",
        "UTC_TIMESTAMP(6) + INTERVAL (:lease + " + SINCE_START + ") MICROSECOND",
        "time_left",
        "TIMESTAMPDIFF(MICROSECOND, UTC_TIMESTAMP(6), expires_at)");
  }

  @Override
  <T> T run(Session session, Sql sql, Map<String, ?> values, Reader<T> reader) throws SQLException {
    try (PreparedStatement statement =
        session.connection().prepareStatement(sql.text(), Statement.RETURN_GENERATED_KEYS)) {
      // A statement that waits for a row does not notice that its client has gone.
      statement.setQueryTimeout(timeoutSeconds);
      for (int i = 0; i < sql.parameters().size(); i++) {
        Object value = values.get(sql.parameters().get(i));
        statement.setObject(i + 1, value instanceof String text ? text.getBytes(UTF_8) : value);
      }
      statement.execute();
      return reader.read(statement);
    }
  }

  /** Its statements need no settings. */
  @Override
  boolean setUp(Connection connection) {
    return true;
  }

  /**
   * Asks the server. Both drivers may take auto-commit for on where the server starts with it off.
   */
  @Override
  Commits commitsOf(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(COMMITS)) {
      row.next();
      if (row.getObject(2) == null ? isInTransactionOnMySql(connection) : row.getBoolean(2)) {
        return Commits.WITH_OTHER_WORK;
      }
      return row.getBoolean(1) ? Commits.EACH_STATEMENT : Commits.ON_REQUEST;
    }
  }

  @Override
  void setAutoCommit(Connection connection, boolean on) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(on ? "SET autocommit = 1" : "SET autocommit = 0");
    }
  }

  /** The statement changes nothing, and is refused in a transaction. */
  private static boolean isInTransactionOnMySql(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET @@transaction_read_only = @@transaction_read_only");
      return false;
    } catch (SQLException e) {
      if (e.getErrorCode() == TRANSACTION_IN_PROGRESS) {
        return true;
      }
      throw e;
    }
  }

  @Override
  String ddlFile() {
    return "mysql.sql";
  }

  @Override
  String findTable() {
    return FIND_TABLE;
  }

  @Override
  List<String> unsafeSettings(Session session) throws SQLException {
    return session.query(UNSAFE_SETTINGS, Map.of(), row -> row.getString(1));
  }

  @Override
  Optional<Attempt> takeExclusively(Session session, Map<String, ?> claim) throws SQLException {
    return session.run(TAKE_EXCLUSIVELY, claim, MySqlDialect::answer);
  }

  @Override
  void addName(Session session, Map<String, ?> claim) throws SQLException {
    session.update(ADD_NAME, claim);
  }

  @Override
  Optional<Attempt> join(Session session, Map<String, ?> claim) throws SQLException {
    return session.run(JOIN, claim, MySqlDialect::answer);
  }

  @Override
  boolean free(Session session, String template, Map<String, ?> values) throws SQLException {
    return session.update(template, values) > 0;
  }

  private static Optional<Attempt> answer(Statement statement) throws SQLException {
    try (ResultSet keys = statement.getGeneratedKeys()) {
      long key = keys.next() ? keys.getLong(1) : 0;
      if (key == 0) {
        return Optional.empty();
      }
      return Optional.of(key % 2 == 0 ? Attempt.granted(key / 2) : Claims.busyFor(key / 2));
    }
  }
}
