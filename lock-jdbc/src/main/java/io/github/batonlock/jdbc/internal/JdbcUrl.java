package io.github.batonlock.jdbc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.internal.config.Durations;
import io.github.batonlock.internal.config.Urls;
import io.github.batonlock.jdbc.JdbcOptions;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A JDBC URL, split into Baton's options, the secrets, and the rest for the driver.
 *
 * <p>Drivers quote their URL in errors and logs, so they get the secrets as properties. No message
 * here quotes the URL either: in a malformed one, any part may be a piece of the password.
 */
public final class JdbcUrl {
  /** What comes between the scheme and the options: a mode, a login, the hosts and a database. */
  private static final Pattern PLACE =
      Pattern.compile("(?s)((?:[\\w-]+:)?//)(?:(.*)@)?([^/]*)/?(.*?)/*");

  private static final Pattern BAD_PORT = Pattern.compile(":(?!\\d{1,5}(,|$))");
  private static final Pattern BRACKETED = Pattern.compile("\\[[^]]*]|\\([^)]*\\)");
  private static final Pattern AMBIGUOUS_LOGIN = Pattern.compile("/|@.*,");
  private static final Pattern SECRET = Pattern.compile("(?i)password|pwd|secret");
  private static final Pattern MISPLACED =
      Pattern.compile("(?i)(password|pwd)\\s*=|[?;&,\\s](user|table|timeout)\\s*=");

  /** Drivers ignore options that they do not know, and nodes might then use different tables. */
  private static final Pattern MISSPELLED = Pattern.compile("baton.*|prefix|tab(le|el).*|.*table");

  private final DriverKind driver;
  private final String place;
  private final StringJoiner driverOptions = new StringJoiner("&", "?", "").setEmptyValue("");
  private final Set<String> driverOptionNames = new HashSet<>();
  private final Map<String, String> lifted = new HashMap<>();
  private final Map<String, String> ownOptions = new HashMap<>();
  private JdbcOptions options = JdbcOptions.defaults();

  private JdbcUrl(DriverKind driver, String afterScheme) {
    this.driver = driver;
    String[] parts = afterScheme.split("\\?", 2);
    this.place = driver.scheme + readPlace(parts[0].strip());
    if (parts.length > 1) {
      Pattern.compile("&").splitAsStream(parts[1]).forEach(this::readOption);
    }
  }

  /** Throws {@link IllegalArgumentException} if the URL is malformed, or for another database. */
  public static JdbcUrl parse(String url) {
    String clean = Urls.normalize(url);
    DriverKind driver =
        DriverKind.of(clean)
            .orElseThrow(
                () ->
                    malformed("it must start with jdbc:postgresql:, jdbc:mysql: or jdbc:mariadb:"));
    return new JdbcUrl(driver, clean.substring(driver.scheme.length()));
  }

  public JdbcOptions options() {
    return options;
  }

  /** Whether the URL itself sets one of Baton's options, such as {@code createTable}. */
  public boolean sets(String option) {
    return ownOptions.containsKey(key(option));
  }

  boolean setsForDriver(String option) {
    return driverOptionNames.contains(option);
  }

  DriverKind driver() {
    return driver;
  }

  String forDriver() {
    return place + driverOptions;
  }

  Properties properties(Duration timeout) {
    Properties properties = new Properties();
    properties.putAll(driver.defaults(timeout));
    properties.keySet().removeIf(name -> setsForDriver(name.toString()));
    properties.putAll(lifted);
    return properties;
  }

  /** The hosts and the database. */
  @Override
  public String toString() {
    return Urls.redact(place);
  }

  private String readPlace(String text) {
    if (driver == DriverKind.POSTGRESQL && text.matches("[\\w.-]+|/")) {
      return text; // A database on this machine.
    }
    Matcher parts = PLACE.matcher(text);
    if (!parts.matches()) {
      throw malformed("write it as " + driver.scheme + "//host:port/database?user=…&password=…");
    }
    String hosts = parts.group(3);
    String rest = hosts + "/" + parts.group(4);
    if (MISPLACED.matcher(rest).find()) {
      throw malformed("options, the password among them, come after a ?");
    }
    if (BAD_PORT.matcher(BRACKETED.matcher(hosts).replaceAll("")).find()) {
      throw malformed("a port is not a number. If a password has a ?, write that as %3F");
    }
    if (parts.group(2) != null) {
      if (AMBIGUOUS_LOGIN.matcher(parts.group(2)).find()) {
        throw malformed(
            "it is unclear where the hosts begin. Give the login after the ?, or percent-encode it");
      }
      String[] login = parts.group(2).split(":", 2);
      UnaryOperator<String> percents = part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
      for (int i = 0; i < login.length; i++) {
        lift(i == 0 ? "user" : "password", login[i], percents);
      }
    }
    return parts.group(1) + rest;
  }

  private void readOption(String option) {
    String[] parts = option.split("=", 2);
    String name = parts[0].strip();
    String value = parts.length > 1 ? parts[1] : "";
    String key = key(name);
    if (name.contains("@")) {
      throw malformed(
          "an option's name has an @. If a password has a ? or an &, percent-encode that");
    } else if (SECRET.matcher(name).find()) {
      lift(key.equals("password") ? key : name, value, driver::decode);
    } else if (MISPLACED.matcher(value).find()) {
      throw malformed("options are separated by &");
    } else if (key.equals("user")) {
      lift(key, value.strip(), driver::decode);
    } else if (readOwnOption(key, value.strip())) {
      putOnce(ownOptions, key, value.strip().toLowerCase(Locale.ROOT));
    } else if (MISSPELLED.matcher(key).matches()) {
      throw malformed(
          "an option's name has 'table', 'prefix' or 'baton' in it, and is not one of Baton's. Baton's options are table, createTable, timeout and maxConnections");
    } else if (!name.isEmpty()) {
      driverOptions.add(parts.length > 1 ? name + "=" + value.strip() : name);
      driverOptionNames.add(name);
    }
  }

  private boolean readOwnOption(String key, String value) {
    switch (key) {
      case "table" -> options = options.withTable(value);
      case "createtable" -> options = options.withCreateTable(flag(value));
      case "maxconnections" -> options = options.withMaxConnections(number(value));
      case "timeout" ->
          options =
              options.withTimeout(
                  Durations.parse(value)
                      .orElseThrow(() -> malformed("timeout needs a unit, as in 5s or 800ms")));
      default -> {
        return false;
      }
    }
    return true;
  }

  private void lift(String name, String value, UnaryOperator<String> decoder) {
    String decoded;
    try {
      decoded = decoder.apply(value);
    } catch (IllegalArgumentException quotesTheValue) {
      throw malformed("a % in a user name or a password is written %25");
    }
    putOnce(lifted, name, decoded);
  }

  private static void putOnce(Map<String, String> values, String name, String value) {
    String earlier = values.put(name, value);
    if (earlier != null && !earlier.equals(value)) {
      throw malformed("it has two values for " + name);
    }
  }

  private static boolean flag(String value) {
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw malformed("createTable is true or false");
    };
  }

  private static int number(String value) {
    if (!value.matches("\\d{1,9}")) {
      throw malformed("maxConnections is a whole number");
    }
    return Integer.parseInt(value);
  }

  private static String key(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[_-]", "");
  }

  private static IllegalArgumentException malformed(String why) {
    return new IllegalArgumentException("The JDBC URL for locks is not valid: " + why + ".");
  }
}
