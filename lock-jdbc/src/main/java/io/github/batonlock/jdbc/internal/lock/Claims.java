package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.spi.Attempt;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Grants and releases, on either database.
 *
 * <p>Each name has one row whose {@code sharer} is empty. It has the latest grant's token and
 * limit, and the owner if that grant was exclusive. A shared holder has a row of its own besides.
 * Every grant locks and writes the name's row, so grants take turns and each sees those before it.
 */
final class Claims {
  static final String NEW_NAME =
      """
      INSERT INTO {table} (name, sharer, holder_limit, expires_at, token)
      VALUES (:name, '', 1, {now}, {clock})""";

  private static final String LOOK =
      """
      SELECT COUNT(*) AS all_rows,
        COUNT(CASE WHEN sharer <> '' AND expires_at <= {now} THEN 1 END) AS lapsed,
        COUNT(CASE WHEN %1$s THEN 1 END) AS rivals,
        MIN(CASE WHEN %1$s THEN holder_limit END) AS lowest_limit,
        COALESCE(MIN(CASE WHEN %1$s THEN owner END), '') AS any_rival,
        MIN(CASE WHEN %1$s THEN {time_left} END) AS time_left
      FROM {table} WHERE name = :name"""
          .formatted("owner <> :owner AND expires_at > {now}");

  private static final String REMOVE_LAPSED =
      "DELETE FROM {table} WHERE name = :name AND sharer <> '' AND expires_at <= {now}";

  /** The row stays, because it has the token. */
  private static final String RELEASE_EXCLUSIVE =
      """
      UPDATE {table} SET owner = NULL
      WHERE name = :name AND sharer = '' AND owner = :owner AND expires_at > {now}""";

  private static final String RELEASE_SHARED =
      """
      DELETE FROM {table}
      WHERE name = :name AND sharer = :owner AND owner = :owner AND expires_at > {now}""";

  /** The first may fail only because the name's row was swept just before it. */
  private static final int MOST_JOINS = 2;

  private Claims() {}

  /** A condition on the name's row, whose columns start with {@code row}. */
  static String mayBeTakenExclusively(String row) {
    return ("%1$sholder_limit = 1"
            + " AND (%1$sowner IS NULL OR %1$sowner = :owner OR %1$sexpires_at <= {now})")
        .formatted(row);
  }

  /**
   * Selects nothing if the claim does not fit. Otherwise it selects the name's new row and, if the
   * claim is shared, the holder's.
   *
   * <p>A shared holder counts until its row is deleted, even if it has lapsed. A renewal that began
   * in time may be about to extend it, and only a delete would conflict with that.
   */
  static String grantedRows(String token, String lockClause) {
    return """
        SELECT :name AS new_name, CASE WHEN of_sharer = 1 THEN :owner ELSE '' END AS new_sharer,
          CASE WHEN of_sharer = 1 OR :limit = 1 THEN :owner END AS new_owner,
          :limit AS new_limit, {end} AS new_expiry, %2$s AS new_token
        FROM (
            SELECT MIN(sharer) AS first_sharer, GREATEST(MAX(token) + 1, {clock}) AS next_token,
              COUNT(CASE WHEN %1$s THEN 1 END) AS rivals,
              MIN(CASE WHEN %1$s THEN holder_limit END) AS lowest_limit
            FROM {table_by_key} WHERE name = :name %3$s) AS found,
          (SELECT 0 AS of_sharer UNION ALL SELECT 1) AS kinds
        WHERE first_sharer = '' AND rivals < :limit AND (rivals = 0 OR rivals < lowest_limit)
          AND (of_sharer = 0 OR :limit > 1)"""
        .formatted("owner <> :owner AND (sharer <> '' OR expires_at > {now})", token, lockClause);
  }

  static Attempt acquire(Session session, String name, String owner, Duration lease, int limit)
      throws SQLException {
    Map<String, ?> claim =
        Map.of("name", name, "owner", owner, "lease", micros(lease), "limit", limit);
    Dialect dialect = session.dialect();
    Optional<Attempt> answer =
        limit == 1 ? dialect.takeExclusively(session, claim) : Optional.empty();
    for (int joins = 0; answer.isEmpty() && joins < MOST_JOINS; joins++) {
      Seen seen = session.query(LOOK, claim, Seen::new).get(0);
      if (!seen.hasRoomFor(limit)) {
        return Attempt.busy(seen.untilFirstLapse).heldBy(seen.anyRival);
      }
      if (seen.rows == 0) {
        dialect.addName(session, claim);
      } else if (seen.lapsed > 0) {
        session.update(REMOVE_LAPSED, claim);
      }
      answer = dialect.join(session, claim);
    }
    return answer.orElse(Attempt.busy());
  }

  static boolean release(Session session, String name, String owner) throws SQLException {
    Map<String, ?> hold = Map.of("name", name, "owner", owner);
    return session.dialect().free(session, RELEASE_EXCLUSIVE, hold)
        || session.dialect().free(session, RELEASE_SHARED, hold);
  }

  static Attempt busyFor(long micros) {
    return Attempt.busy(Duration.of(micros, ChronoUnit.MICROS));
  }

  static long micros(Duration time) {
    return TimeUnit.MICROSECONDS.convert(time);
  }

  static Duration timeLeft(ResultSet row) throws SQLException {
    return Duration.of(row.getLong("time_left"), ChronoUnit.MICROS);
  }

  /** A name's rows, read without a lock. The rivals are the live holders with another owner. */
  private record Seen(
      int rows,
      int lapsed,
      int rivals,
      int lowestLimit,
      String anyRival,
      Duration untilFirstLapse) {
    Seen(ResultSet row) throws SQLException {
      this(
          row.getInt("all_rows"),
          row.getInt("lapsed"),
          row.getInt("rivals"),
          row.getInt("lowest_limit"),
          Session.text(row, "any_rival"),
          timeLeft(row));
    }

    boolean hasRoomFor(int limit) {
      return rivals == 0 || rivals < Math.min(limit, lowestLimit);
    }
  }
}
