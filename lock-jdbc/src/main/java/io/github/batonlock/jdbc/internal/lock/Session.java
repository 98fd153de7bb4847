package io.github.batonlock.jdbc.internal.lock;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Runs {@linkplain Dialect templates} on one connection. Each is committed by itself.
 *
 * @param isSetUp see {@link Dialect#setUp}
 */
record Session(Connection connection, Dialect dialect, boolean isSetUp) {
  interface Work<T> {
    T on(Session session) throws SQLException;
  }

  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  <T> T run(String template, Map<String, ?> values, Dialect.Reader<T> reader) throws SQLException {
    return dialect.run(this, dialect.compile(template), values, reader);
  }

  /** Returns the number of rows. */
  int update(String template, Map<String, ?> values) throws SQLException {
    return run(template, values, Statement::getUpdateCount);
  }

  <T> List<T> query(String template, Map<String, ?> values, RowReader<T> reader)
      throws SQLException {
    return run(
        template,
        values,
        statement -> {
          List<T> all = new ArrayList<>();
          for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
            all.add(reader.read(rows));
          }
          return all;
        });
  }

  /** A name or an owner. On MySQL those are binary, and the connection may be in any charset. */
  static String text(ResultSet row, String column) throws SQLException {
    return new String(row.getBytes(column), UTF_8);
  }
}
