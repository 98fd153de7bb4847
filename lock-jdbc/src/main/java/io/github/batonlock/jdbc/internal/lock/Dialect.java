package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.spi.Attempt;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What differs between the databases.
 *
 * <p>Statements are written as templates. A value is a parameter such as {@code :name}, and is
 * never part of the text. Each dialect fills in these words:
 *
 * <ul>
 *   <li>{@code {table}}, and {@code {table_by_key}} where rows must be found by their key
 *   <li>{@code {now}}: the database's time at the start of the statement, whatever its time zone
 *   <li>{@code {clock}}: the same, in microseconds since 1970
 *   <li>{@code {end}}: {@code :lease} microseconds after the row is written. Counted from the
 *       start, a statement that had waited for another row could undo a later renewal.
 *   <li>{@code {time_left}}: the microseconds until a row's {@code expires_at}
 * </ul>
 *
 * <p>No transaction outlasts one round trip. Otherwise a client that froze or was cut off could
 * keep a row locked, and its name from everybody else, for hours.
 */
abstract class Dialect {
  /** Reads the result of a statement that has run. */
  interface Reader<T> {
    T read(Statement statement) throws SQLException;
  }

  /** How a connection commits, as it comes from a {@code DataSource}. */
  enum Commits {
    EACH_STATEMENT,
    ON_REQUEST,
    /** Someone has a transaction open on it. */
    WITH_OTHER_WORK
  }

  private final Map<String, String> words;
  private final Map<String, Sql> compiled = new ConcurrentHashMap<>();

  Dialect(Map<String, String> words) {
    this.words = words;
  }

  static Dialect of(Connection connection, JdbcOptions options) throws SQLException {
    String product = connection.getMetaData().getDatabaseProductName();
    return switch (product) {
      case "PostgreSQL" -> new PostgresDialect(options);
      case "MySQL", "MariaDB" -> new MySqlDialect(options);
      default ->
          throw new LockStoreException(
              "lock-jdbc keeps locks in PostgreSQL, MySQL or MariaDB, and this database is "
                  + product
                  + ". In a test, use the URL memory: of lock-inmemory.",
              null);
    };
  }

  /** Quotes each part of a table's name, which may be a reserved word such as {@code lock}. */
  static String quote(String table, String mark) {
    return mark + table.replace(".", mark + "." + mark) + mark;
  }

  final Sql compile(String template) {
    return compiled.computeIfAbsent(template, text -> Sql.of(fillIn(text)));
  }

  final String fillIn(String template) {
    String text = template;
    for (Map.Entry<String, String> word : words.entrySet()) {
      text = text.replace("{" + word.getKey() + "}", word.getValue());
    }
    return text;
  }

  /** Runs and commits the SQL, on a connection in auto-commit mode. Reads its last statement. */
  abstract <T> T run(Session session, Sql sql, Map<String, ?> values, Reader<T> reader)
      throws SQLException;

  /**
   * Gives a connection of Baton's own pool, for good, the settings that would otherwise go with
   * each statement. Returns whether it could.
   */
  abstract boolean setUp(Connection connection) throws SQLException;

  abstract Commits commitsOf(Connection connection) throws SQLException;

  abstract void setAutoCommit(Connection connection, boolean on) throws SQLException;

  /** The resource with the DDL. */
  abstract String ddlFile();

  /**
   * The template that selects the table's comment and whether it survives a crash, if it exists.
   */
  abstract String findTable();

  /** The server's settings that let a crash undo a grant, where Baton cannot override them. */
  abstract List<String> unsafeSettings(Session session) throws SQLException;

  /**
   * Takes a name that is free or this owner's, in one statement. Empty if that cannot tell, as when
   * the latest grant was a shared one.
   */
  abstract Optional<Attempt> takeExclusively(Session session, Map<String, ?> claim)
      throws SQLException;

  /** Adds the name's row, as a free one, if it is missing and {@link #join} needs it. */
  abstract void addName(Session session, Map<String, ?> claim) throws SQLException;

  /**
   * Locks the name's row, and then writes the rows that {@link Claims#grantedRows} selects, if any.
   */
  abstract Optional<Attempt> join(Session session, Map<String, ?> claim) throws SQLException;

  /** Runs a statement that ends a hold, and tells the waiters. Returns whether it changed a row. */
  abstract boolean free(Session session, String template, Map<String, ?> values)
      throws SQLException;
}
