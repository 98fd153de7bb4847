package io.github.batonlock.jdbc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What differs between the three JDBC drivers. */
enum DriverKind {
  POSTGRESQL("org.postgresql:postgresql"),
  MYSQL("com.mysql:mysql-connector-j"),
  MARIADB("org.mariadb.jdbc:mariadb-java-client");

  final String artifact;
  final String scheme = "jdbc:" + name().toLowerCase(Locale.ROOT) + ":";

  DriverKind(String artifact) {
    this.artifact = artifact;
  }

  static Optional<DriverKind> of(String url) {
    return Stream.of(values())
        .filter(kind -> url.regionMatches(true, 0, kind.scheme, 0, kind.scheme.length()))
        .findFirst();
  }

  /** An option's value as this driver would read it from a URL. */
  String decode(String value) {
    return this == MARIADB ? value : URLDecoder.decode(value, UTF_8);
  }

  /** Settings for a URL that lacks them. Without the timeouts, a login could hang for ever. */
  Map<String, String> defaults(Duration timeout) {
    if (this != POSTGRESQL) {
      String millis = Long.toString(timeout.toMillis());
      return Map.of("connectTimeout", millis, "socketTimeout", millis);
    }
    String seconds = Long.toString(timeout.plusMillis(999).toSeconds());
    return Map.ofEntries(
        Map.entry("connectTimeout", seconds),
        Map.entry("socketTimeout", seconds),
        // Behind a pooler, a named prepared statement may be missing, or be another client's.
        Map.entry("prepareThreshold", "0"),
        Map.entry("ApplicationName", "baton"));
  }
}
