package io.github.batonlock.servers;

import static io.github.batonlock.testing.Eventually.awaitProcesses;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** MySQL or MariaDB, which differ only in how they make their data folder and in a few options. */
final class MySqlServer extends SqlServer {
  private static final int NO_SUCH_SESSION = 1094;
  private static final String SESSIONS =
      "SELECT id FROM information_schema.processlist WHERE user NOT IN ('"
          + ADMIN
          + "', 'system user', 'event_scheduler', 'unauthenticated user')";

  private final boolean mariaDb;
  private final Path program;
  private final Path data = Scratch.newFolder("mysql-data");

  MySqlServer(SqlProduct product) {
    super(product);
    mariaDb = product == SqlProduct.MARIADB;
    program = mariaDb ? Programs.mariaDb() : Programs.mySql();
  }

  @Override
  public void killConnections() {
    try (Connection connection = admin();
        Statement statement = connection.createStatement()) {
      List<Long> killed = sessions(statement);
      for (long id : killed) {
        try {
          statement.execute("KILL CONNECTION " + id);
        } catch (SQLException e) {
          if (e.getErrorCode() != NO_SUCH_SESSION) {
            throw e;
          }
        }
      }
      awaitProcesses("the killed sessions have ended")
          .until(() -> sessions(statement).stream().noneMatch(killed::contains));
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot end the sessions of " + this, e);
    }
  }

  @Override
  List<String> quickSettings() {
    return List.of(
        "innodb_flush_log_at_trx_commit=2",
        "innodb_doublewrite=0",
        "innodb_buffer_pool_size=32M",
        "skip-log-bin",
        mariaDb ? "innodb_log_file_size=16M" : "innodb_redo_log_capacity=16M",
        mariaDb ? "debug-no-sync" : "innodb_flush_method=nosync");
  }

  @Override
  void initialize(List<String> settings) {
    // The server runs this file at every start.
    Scratch.write(
        folder().resolve("admin.sql"),
        """
        CREATE USER IF NOT EXISTS %1$s@'%%' IDENTIFIED BY '%2$s';
        GRANT ALL ON *.* TO %1$s@'%%' WITH GRANT OPTION;
        """
            .formatted(ADMIN, ADMIN_PASSWORD));
    // With the settings, since some of them, such as lower_case_table_names, are fixed now.
    List<String> command = command(settings);
    if (mariaDb) {
      bootstrap(command);
    } else {
      command.add("--initialize-insecure");
      ChildProcess.run(command);
    }
  }

  /** The part of mariadb-install-db that is needed. Debian's core package cannot run the script. */
  private void bootstrap(List<String> command) {
    Path systemTables =
        Stream.of("mariadb/mariadb", "mariadb/mysql", "mysql/mariadb", "mysql/mysql")
            .map(name -> installation().resolve("share/" + name + "_system_tables.sql"))
            .filter(Files::exists)
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("No system tables come with " + program));
    String sql = "CREATE DATABASE mysql;\nUSE mysql;\n" + Scratch.read(systemTables);
    Path input = Scratch.write(folder().resolve("bootstrap.sql"), sql);
    command.add("--bootstrap");
    ChildProcess.run(new ProcessBuilder(command).redirectInput(input.toFile()));
  }

  @Override
  ChildProcess launch(List<String> settings) {
    List<String> all = new ArrayList<>();
    all.addAll(
        List.of(
            "bind-address=" + Ports.HOST,
            "port=" + port(),
            "socket=" + folder().resolve("socket"),
            "pid-file=" + folder().resolve("pid"),
            "init-file=" + folder().resolve("admin.sql"),
            "max_connections=300",
            // A proxy's cuts count as errors, and too many would have the server block loopback.
            "max_connect_errors=1000000",
            "character_set_server=utf8mb4"));
    if (!mariaDb) {
      all.add("mysqlx=OFF");
    }
    all.addAll(settings);
    return ChildProcess.startServer(command(all), logFile(), "KILL");
  }

  @Override
  String systemDatabase() {
    return "mysql";
  }

  @Override
  String[] userAndDatabase() {
    return new String[] {
      "CREATE DATABASE " + DATABASE,
      "CREATE USER " + USER + "@'%' IDENTIFIED BY '" + PASSWORD + "'",
      "GRANT ALL ON " + DATABASE + ".* TO " + USER + "@'%'"
    };
  }

  private List<String> command(List<String> settings) {
    List<String> command = new ArrayList<>();
    command.addAll(
        List.of(
            program.toString(),
            "--no-defaults",
            "--basedir=" + installation(),
            "--datadir=" + data,
            "--tmpdir=" + folder(),
            "--skip-name-resolve",
            "--innodb_use_native_aio=0"));
    if (OrdinaryUser.isNeeded()) {
      command.add("--user=root");
    }
    settings.forEach(setting -> command.add("--" + setting));
    return command;
  }

  /** The folder above {@code bin} or {@code sbin}. */
  private Path installation() {
    return program.resolve("../..").normalize();
  }

  private static List<Long> sessions(Statement statement) throws SQLException {
    List<Long> ids = new ArrayList<>();
    try (ResultSet rows = statement.executeQuery(SESSIONS)) {
      while (rows.next()) {
        ids.add(rows.getLong(1));
      }
    }
    return ids;
  }
}
