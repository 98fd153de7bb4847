package io.github.batonlock.jdbc.internal.lock;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.internal.connection.Failures;
import io.github.batonlock.jdbc.internal.connection.SqlFailure;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Makes sure, before the first statement, that the table is there and fit for locks. */
final class Schema {
  private static final String FORMAT = "Baton format ";
  private static final String THIS_FORMAT = FORMAT + 1;
  private static final String COLUMNS =
      "SELECT name, sharer, owner, holder_limit, expires_at, token FROM {table} WHERE 1 = 0";

  /** The SQLStates of PostgreSQL and of MySQL. */
  private static final String NO_SUCH_COLUMN = "42703|42S22";

  /** What the catalog says of the table. */
  private record Table(String comment, boolean survivesCrash) {}

  private final JdbcOptions options;
  private final Runnable afterFirstUse;
  private final AtomicBoolean used = new AtomicBoolean();
  private volatile boolean ready;

  Schema(JdbcOptions options, Runnable afterFirstUse) {
    this.options = options;
    this.afterFirstUse = afterFirstUse;
  }

  /** Threads may race here as nodes do, so that none waits behind another's dead connection. */
  void prepare(Session session) throws SQLException {
    if (ready) {
      return;
    }
    Optional<Table> found = find(session);
    check(session, found.isPresent() ? found.get() : create(session));
    ready = true;
    if (used.compareAndSet(false, true)) {
      afterFirstUse.run();
      for (String setting : session.dialect().unsafeSettings(session)) {
        SqlLockStore.LOG.log(
            Level.WARNING,
            "The database has %s, so a crash can undo a grant and let a second holder in. Set it to 1."
                .formatted(setting));
      }
    }
  }

  /** The table has been dropped. */
  void forget() {
    ready = false;
  }

  private static Optional<Table> find(Session session) throws SQLException {
    return session
        .query(
            session.dialect().findTable(),
            Map.of(),
            row -> new Table(row.getString(1), row.getBoolean(2)))
        .stream()
        .findFirst();
  }

  private Table create(Session session) throws SQLException {
    String ddl = ddl(session.dialect());
    String why = "createTable is off";
    if (options.createTable()) {
      try {
        session.update(ddl, Map.of());
        why = "this user cannot see it";
      } catch (SQLException e) {
        if (SqlFailure.of(e).mayPass()) {
          throw e;
        }
        // On PostgreSQL, IF NOT EXISTS fails if another node is creating it at the same moment.
        why = "Baton cannot create it: " + Failures.describe(e);
      }
    }
    Optional<Table> made = find(session);
    if (made.isPresent()) {
      return made.get();
    }
    String grant = "GRANT SELECT, INSERT, UPDATE, DELETE ON {table} TO <Baton's user>;";
    throw unfit(
        "is missing, and %s. Run this as a user who may:\n%s;\n%s"
            .formatted(why, ddl, session.dialect().fillIn(grant)));
  }

  private void check(Session session, Table table) throws SQLException {
    if (table.comment().startsWith(FORMAT) && !table.comment().equals(THIS_FORMAT)) {
      throw unfit("is in a newer format than this release's, " + THIS_FORMAT + ". Upgrade Baton.");
    }
    if (!table.survivesCrash()) {
      throw unfit(
          "could lose its locks in a crash. On PostgreSQL it has to be a logged table, and on MySQL"
              + " or MariaDB an InnoDB table.");
    }
    try {
      session.query(COLUMNS, Map.of(), row -> row);
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).matches(NO_SUCH_COLUMN)) {
        throw e;
      }
      throw unfit("has other columns than Baton's. Choose another name with the option table.");
    }
  }

  private LockStoreException unfit(String why) {
    return new LockStoreException("The lock table " + options.table() + " " + why, null);
  }

  /** The file's statements, for this table, without the comments and the last semicolon. */
  private static String ddl(Dialect dialect) {
    try (InputStream file = JdbcOptions.class.getResourceAsStream(dialect.ddlFile())) {
      String text = new String(Objects.requireNonNull(file).readAllBytes(), UTF_8);
      String template = text.replace(JdbcOptions.defaults().table(), "{table}");
      return dialect.fillIn(template.replaceAll("(?m)^--.*", "").strip().replaceFirst(";$", ""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
