package io.github.batonlock.jdbc.internal.lock;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads who holds what. Each answer is one statement, which locks no row. */
final class Holders {
  private static final String HOLDS = "owner IS NOT NULL AND expires_at > {now}";

  private static final String ALL_OF_NAME =
      "SELECT owner, {time_left} AS time_left FROM {table} WHERE name = :name AND " + HOLDS;

  private static final String ONE_OF_NAME = ALL_OF_NAME + " LIMIT 1";

  /** The escape is not a backslash, whose meaning in a literal depends on the server's settings. */
  private static final String ALL_OF_PREFIX =
      """
      SELECT name, owner, {time_left} AS time_left FROM {table} JOIN (
          SELECT DISTINCT name AS listed FROM {table} WHERE name LIKE :pattern ESCAPE '!' AND %1$s
          ORDER BY listed LIMIT :limit) AS chosen
        ON name = listed WHERE %1$s"""
          .formatted(HOLDS);

  private record Hold(String name, Holder holder) {}

  private Holders() {}

  static Optional<Holder> any(Session session, String name) throws SQLException {
    return session.query(ONE_OF_NAME, Map.of("name", name), Holders::holder).stream().findFirst();
  }

  static LockStatus status(Session session, String name) throws SQLException {
    return LockStatus.of(
        name, session.query(ALL_OF_NAME, Map.of("name", name), Holders::holder), 0);
  }

  static List<LockStatus> held(Session session, String prefix, int limit) throws SQLException {
    String pattern = prefix.replaceAll("[!%_]", "!$0") + "%";
    return session
        .query(
            ALL_OF_PREFIX,
            Map.of("pattern", pattern, "limit", limit),
            row -> new Hold(Session.text(row, "name"), holder(row)))
        .stream()
        .collect(groupingBy(Hold::name, mapping(Hold::holder, toList())))
        .entrySet()
        .stream()
        .map(name -> LockStatus.of(name.getKey(), name.getValue(), 0))
        .toList();
  }

  private static Holder holder(ResultSet row) throws SQLException {
    return Holder.of(Session.text(row, "owner"), Claims.timeLeft(row));
  }
}
