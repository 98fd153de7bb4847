package io.github.batonlock.jdbc.internal.connection;

import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a driver's exception means for a lock. It is judged by the SQLState and by MySQL's error
 * numbers, since drivers do not agree on the classes that they throw.
 */
public enum SqlFailure {
  /** A deadlock or a serialization failure. The statement had no effect, and can run again. */
  CONFLICT,

  /** The server ended a statement that took too long, as behind someone else's transaction. */
  BLOCKED,

  /** The server may be a primary that was demoted. A new connection may reach its successor. */
  READ_ONLY,

  OUTAGE,
  NO_TABLE,

  /** Trying again will not help. */
  REFUSAL;

  /** A deadlock; a row that changed after MariaDB took its snapshot. */
  private static final Set<Integer> MYSQL_CONFLICTS = Set.of(1213, 1020);

  /** A lock wait timeout, a killed query, and the statement timeouts of MariaDB and MySQL. */
  private static final Set<Integer> MYSQL_TIMEOUTS = Set.of(1205, 1317, 1969, 3024);

  /** A read-only server, transaction or storage engine. */
  private static final Set<Integer> MYSQL_READ_ONLY = Set.of(1290, 1792, 1836);

  /** A full disk, too many connections, a failed commit, a killed or an idle session. */
  private static final Set<Integer> MYSQL_OUTAGES =
      Set.of(1021, 1114, 1040, 1203, 1226, 1180, 1927, 4031);

  /** The words of MariaDB's driver, of MySQL's, and of PgBouncer. */
  private static final Pattern MISTAKE =
      Pattern.compile("ssl not enabled|Public Key Retrieval is not allowed|authentication failed");

  /** Drivers give these all kinds of state. MariaDB's can be that of a syntax error. */
  private static final Pattern CLOSED =
      Pattern.compile("(?i)closed (connection|statement)|statement (has been |is )?closed");

  private static final int DEEPEST_CAUSE = 20;

  public static SqlFailure of(SQLException thrown) {
    SQLException failure = fromDriver(thrown);
    String state = failure.getSQLState() == null ? "" : failure.getSQLState();
    int number = failure.getErrorCode();
    if (MYSQL_TIMEOUTS.contains(number)
        || state.matches("57014|55P03")
        || (failure instanceof SQLTimeoutException && state.isEmpty())) {
      return BLOCKED; // First, because MySQL's driver gives a lock wait timeout the state 40001.
    }
    if (MYSQL_CONFLICTS.contains(number) || state.matches("40001|40P01")) {
      return CONFLICT;
    }
    // MySQL's driver checks for itself, and uses a state that has many meanings.
    boolean saysReadOnly = state.equals("S1009") && failure.toString().contains("read-only");
    if (MYSQL_READ_ONLY.contains(number) || state.equals("25006") || saysReadOnly) {
      return READ_ONLY;
    }
    if (state.matches("42P01|42S02")) {
      return NO_TABLE;
    }
    // A pool that has no connection to give has no state. 08004 is a login that was rejected.
    // The classes are 08 connection, 53 resources, 57 operator, 58 system and 70 interruption.
    // 25P03 is a transaction that was idle too long, and 40003 a statement with an unknown outcome.
    boolean outage =
        MYSQL_OUTAGES.contains(number)
            || state.matches("|08(?!004)...|(53|57|58|70)...|25P03|40003")
            || CLOSED.matcher(failure.toString()).find();
    return outage && !isMistakeInSettings(thrown) ? OUTAGE : REFUSAL;
  }

  /** Whether the same call may succeed later, with nothing changed by the user. */
  public boolean mayPass() {
    return this != REFUSAL && this != NO_TABLE;
  }

  /** The innermost one with a state. A pool wraps the reason why it cannot connect. */
  static SQLException fromDriver(SQLException thrown) {
    return causes(thrown)
        .filter(SQLException.class::isInstance)
        .map(SQLException.class::cast)
        .filter(each -> each.getSQLState() != null)
        .reduce(thrown, (outer, inner) -> inner);
  }

  /** Drivers and poolers give these the state of an outage. */
  private static boolean isMistakeInSettings(Throwable thrown) {
    return causes(thrown)
        .anyMatch(
            each ->
                each instanceof CertificateException || MISTAKE.matcher(each.toString()).find());
  }

  static Stream<Throwable> causes(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(DEEPEST_CAUSE);
  }
}
