package io.github.batonlock.jdbc;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The options of a store that is made from a {@code DataSource}. They are the same as Baton's
 * options in a JDBC URL. Immutable.
 */
public final class JdbcOptions {
  private static final String NAME = "[a-z_][a-z0-9_]{0,62}";
  private static final Pattern TABLE = Pattern.compile("(" + NAME + "\\.)?" + NAME);
  private static final Duration SHORTEST_TIMEOUT = Duration.ofMillis(500);
  private static final Duration LONGEST_TIMEOUT = Duration.ofMinutes(10);
  private static final int MOST_CONNECTIONS = 64;

  private final String table;
  private final boolean createTable;
  private final Duration timeout;
  private final int maxConnections;

  private JdbcOptions(String table, boolean createTable, Duration timeout, int maxConnections) {
    this.table = table;
    this.createTable = createTable;
    this.timeout = timeout;
    this.maxConnections = maxConnections;
  }

  /** The table {@code baton_locks}, made on first use, a timeout of 5 s, and 4 connections. */
  public static JdbcOptions defaults() {
    return new JdbcOptions("baton_locks", true, Duration.ofSeconds(5), 4);
  }

  /**
   * The table, as {@code name} or {@code schema.name}. It is used in lower case. Only nodes with
   * the same table exclude each other.
   */
  public JdbcOptions withTable(String table) {
    String clean = table.strip().toLowerCase(Locale.ROOT);
    if (!TABLE.matcher(clean).matches()) {
      throw new IllegalArgumentException(
          "The table is a name, or schema.name, without quotes. Each has up to 63 letters from a"
              + " to z, digits and underscores, and does not start with a digit.");
    }
    return new JdbcOptions(clean, createTable, timeout, maxConnections);
  }

  /** Whether the store makes its table if that is missing. Otherwise it says what to run. */
  public JdbcOptions withCreateTable(boolean createTable) {
    return new JdbcOptions(table, createTable, timeout, maxConnections);
  }

  /**
   * The longest that one call of the store takes, with its wait for a connection and its retries:
   * 500 ms to 10 minutes.
   */
  public JdbcOptions withTimeout(Duration timeout) {
    if (timeout.compareTo(SHORTEST_TIMEOUT) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
      throw new IllegalArgumentException("The timeout must be from 500 ms to 10 minutes.");
    }
    return new JdbcOptions(table, createTable, timeout, maxConnections);
  }

  /**
   * How many connections run statements at once: 2 to 64. One of them is kept for renewals and
   * releases. On PostgreSQL the store listens on one more while callers wait.
   */
  public JdbcOptions withMaxConnections(int maxConnections) {
    if (maxConnections < 2 || maxConnections > MOST_CONNECTIONS) {
      throw new IllegalArgumentException(
          "maxConnections must be from 2 to 64. One is kept for renewals and releases.");
    }
    return new JdbcOptions(table, createTable, timeout, maxConnections);
  }

  /** See {@link #withTable}. */
  public String table() {
    return table;
  }

  /** See {@link #withCreateTable}. */
  public boolean createTable() {
    return createTable;
  }

  /** See {@link #withTimeout}. */
  public Duration timeout() {
    return timeout;
  }

  /** See {@link #withMaxConnections}. */
  public int maxConnections() {
    return maxConnections;
  }

  @Override
  public String toString() {
    return String.format(
        "table=%s createTable=%s timeout=%sms maxConnections=%s",
        table, createTable, timeout.toMillis(), maxConnections);
  }
}
