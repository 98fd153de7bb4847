package io.github.batonlock.servers;

import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One database server on a free loopback port, which it keeps across restarts. The product's JDBC
 * driver has to be on the caller's class path. {@link Programs} says where the server is found.
 */
public abstract class SqlServer implements AutoCloseable {
  /** An ordinary user, who owns {@link #DATABASE}. */
  public static final String USER = "app";

  public static final String PASSWORD = "app-s3cret";
  public static final String DATABASE = "shop";

  static final String ADMIN = "test_admin";
  static final String ADMIN_PASSWORD = "admin-s3cret";

  private final SqlProduct product;
  private final int port = Ports.reserve();
  private final Path folder;
  private List<String> settings = List.of();
  private volatile @Nullable ChildProcess process;

  SqlServer(SqlProduct product) {
    this.product = product;
    this.folder = Scratch.newFolder(product.name().toLowerCase(Locale.ROOT));
  }

  /**
   * Starts a server that does not wait for the disk. A commit still survives {@link #kill}.
   *
   * @param settings the server's own, each as {@code name=value}
   */
  public static SqlServer start(SqlProduct product, String... settings) {
    SqlServer server = of(product);
    return server.create(server.quickSettings(), settings);
  }

  /** Starts a server with the product's default durability. */
  public static SqlServer startDurable(SqlProduct product, String... settings) {
    return of(product).create(List.of(), settings);
  }

  public SqlProduct product() {
    return product;
  }

  public int port() {
    return port;
  }

  /** The JDBC URL for {@link #USER}. It has a query, so {@code &name=value} can be appended. */
  public String url() {
    return url(port);
  }

  /** The same, through a proxy on this loopback port. */
  public String url(int port) {
    return url(port, USER, PASSWORD);
  }

  /** The same, for any user. The name and the password go into the URL as they are. */
  public String url(int port, String user, String password) {
    return product.url(port, DATABASE, user, password);
  }

  /** Opens a superuser's connection to {@link #DATABASE}. The caller closes it. */
  public Connection admin() {
    try {
      return adminOn(DATABASE);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot connect to " + this, e);
    }
  }

  /** Runs statements as the superuser, on a connection of their own. */
  public void execute(String... sql) {
    executeOn(DATABASE, sql);
  }

  /** The first column of the query's first row, read as the superuser. */
  public long number(String sql) {
    return first(sql, row -> row.getLong(1));
  }

  /** The first column of the query's first row, read as the superuser. */
  public String text(String sql) {
    return first(sql, row -> row.getString(1));
  }

  /** Has the server end every session but the superuser's, and waits until they are gone. */
  public abstract void killConnections();

  /** Ends all of the server's processes at once, as a crash does. */
  public void kill() {
    process().kill();
  }

  /** Starts again with its data, after a kill if it was running. */
  public void restart() {
    kill();
    launchAndAwait();
  }

  /** Suspends all of the server's processes: connections are accepted, and nothing is answered. */
  public void freeze() {
    process().freeze();
  }

  /** Ends a {@link #freeze}. */
  public void thaw() {
    process().thaw();
  }

  /** All that the server has logged. */
  public String log() {
    return Scratch.read(logFile());
  }

  @Override
  public void close() {
    kill();
  }

  @Override
  public String toString() {
    return product + " at " + Ports.HOST + ":" + port;
  }

  /** The settings that spare the server from waiting for the disk. */
  abstract List<String> quickSettings();

  /** Makes the data folder. */
  abstract void initialize(List<String> settings);

  abstract ChildProcess launch(List<String> settings);

  /** A database that exists before {@link #DATABASE} does. */
  abstract String systemDatabase();

  /** The statements that make {@link #USER} and {@link #DATABASE}. */
  abstract String[] userAndDatabase();

  Path folder() {
    return folder;
  }

  Path logFile() {
    return folder.resolve("server.log");
  }

  private static SqlServer of(SqlProduct product) {
    return product == SqlProduct.POSTGRESQL ? new PostgresServer() : new MySqlServer(product);
  }

  private SqlServer create(List<String> defaults, String... chosen) {
    try {
      // Otherwise a missing driver would look like a server that never answers.
      DriverManager.getDriver(url());
    } catch (SQLException e) {
      throw new IllegalStateException("Add the JDBC driver for " + product + " to the module.", e);
    }
    settings = new ArrayList<>(defaults);
    settings.addAll(List.of(chosen));
    initialize(settings);
    launchAndAwait();
    executeOn(systemDatabase(), userAndDatabase());
    return this;
  }

  private void launchAndAwait() {
    ChildProcess launched = launch(settings);
    process = launched;
    try {
      awaitProcesses(this + " answers")
          .ignoreExceptionsInstanceOf(SQLException.class)
          .until(() -> !launched.process().isAlive() || answers());
    } catch (RuntimeException e) {
      kill();
      throw new IllegalStateException(this + " does not answer:\n" + log(), e);
    }
    if (!launched.process().isAlive()) {
      throw new IllegalStateException(this + " did not start:\n" + log());
    }
  }

  private boolean answers() throws SQLException {
    try (Connection connection = adminOn(systemDatabase())) {
      return connection.isValid(0);
    }
  }

  ChildProcess process() {
    return requireNonNull(process);
  }

  private Connection adminOn(String database) throws SQLException {
    return DriverManager.getConnection(product.url(port, database, ADMIN, ADMIN_PASSWORD));
  }

  private void executeOn(String database, String... sql) {
    try (Connection connection = adminOn(database);
        Statement statement = connection.createStatement()) {
      for (String each : sql) {
        statement.execute(each);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(this + " failed on " + List.of(sql), e);
    }
  }

  private interface Column<T> {
    T of(ResultSet row) throws SQLException;
  }

  private <T> T first(String sql, Column<T> column) {
    try (Connection connection = admin();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      if (!rows.next()) {
        throw new IllegalStateException(this + " has no row for " + sql);
      }
      return column.of(rows);
    } catch (SQLException e) {
      throw new IllegalStateException(this + " failed on " + sql, e);
    }
  }
}
