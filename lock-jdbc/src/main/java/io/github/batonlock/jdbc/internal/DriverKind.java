package io.github.batonlock.jdbc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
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
    String time =
        Long.toString(
            this == POSTGRESQL ? timeout.plusMillis(999).toSeconds() : timeout.toMillis());
    Map<String, String> settings =
        new HashMap<>(Map.of("connectTimeout", time, "socketTimeout", time));
    if (this == POSTGRESQL) {
      settings.put("ApplicationName", "baton");
    } else if (this == MYSQL) {
      // Otherwise it asks the server before each write whether the session is read-only.
      settings.put("useLocalSessionState", "true");
    }
    return settings;
  }
}
