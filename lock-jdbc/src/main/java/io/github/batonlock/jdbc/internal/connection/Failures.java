package io.github.batonlock.jdbc.internal.connection;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.config.Urls;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words the store's exceptions, and keeps passwords out of them. */
public final class Failures {
  /** A password may have spaces, so all the rest of the line goes. */
  private static final Pattern SECRET = Pattern.compile("(?i)(jdbc:\\w+:.*)|(password|pwd)\\s*=.*");

  private Failures() {}

  /** {@code thrown} is what {@link Workers} threw. */
  public static LockStoreException of(String database, IOException thrown) {
    Throwable cause = Objects.requireNonNullElse(thrown.getCause(), thrown);
    if (cause instanceof LockStoreException worded) {
      return worded;
    }
    boolean mayPass =
        cause instanceof SQLException sql
            ? SqlFailure.of(sql).mayPass()
            : cause instanceof IOException;
    return mayPass
        ? new StoreUnavailableException(
            "Cannot use " + database + " for now: " + describe(cause), ifHarmless(cause))
        : new LockStoreException(
            "Cannot use " + database + ": " + describe(cause), ifHarmless(cause));
  }

  /** The driver's own words, and the SQLState. */
  public static String describe(Throwable thrown) {
    if (!(thrown instanceof SQLException sql)) {
      return withoutSecrets(thrown instanceof IOException ? "" + thrown.getMessage() : "" + thrown);
    }
    SQLException failure = SqlFailure.fromDriver(sql);
    String state = failure.getSQLState() == null ? "" : " (SQLState " + failure.getSQLState() + ")";
    return withoutSecrets(String.valueOf(failure.getMessage())).replaceAll("\\s+", " ") + state;
  }

  /** Null if a stack trace of it might show a password. */
  private static @Nullable Throwable ifHarmless(Throwable thrown) {
    boolean showsSecret =
        SqlFailure.causes(thrown)
            .flatMap(each -> Stream.concat(Stream.of(each), Stream.of(each.getSuppressed())))
            .anyMatch(each -> SECRET.matcher(each.toString()).find());
    return showsSecret ? null : thrown;
  }

  private static String withoutSecrets(String text) {
    return SECRET
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) != null
                        ? Urls.redact(found.group(1))
                        : found.group(2) + "=***"));
  }
}
