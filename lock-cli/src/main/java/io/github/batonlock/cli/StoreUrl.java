package io.github.batonlock.cli;

import io.github.batonlock.Locks;
import io.github.batonlock.internal.config.Urls;
import io.github.batonlock.jdbc.internal.JdbcProvider;
import io.github.batonlock.jdbc.internal.JdbcUrl;
import io.github.batonlock.redis.internal.config.RedisUrl;
import java.util.Locale;
import java.util.function.Consumer;

/** The URL of a store that the command can use. */
final class StoreUrl {
  private static final String VARIABLE = "BATON_URL";

  private final String url;

  private StoreUrl(String url) {
    this.url = url;
  }

  static StoreUrl fromEnvironment() {
    return NativeText.variable(VARIABLE)
        .map(value -> of(VARIABLE, value.utf8(VARIABLE)))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No store is given. Set BATON_URL, or pass --url, as in redis://host:6379."));
  }

  static StoreUrl of(String source, String typed) {
    String url = Urls.normalize(typed);
    if (url.isEmpty()) {
      throw new IllegalArgumentException(source + " is empty. Did a secret fail to load?");
    }
    if (url.startsWith("memory:")) {
      throw new IllegalArgumentException(
          source + " is a memory: store, which no other process can see. Use Redis or a database.");
    }
    return new StoreUrl(url);
  }

  /** For a look at locks. If it made a mistyped table, it would report that none is held. */
  StoreUrl withoutCreatingTable() {
    boolean undecided = isJdbc() && !JdbcUrl.parse(url).sets("createTable");
    return undecided ? new StoreUrl(with("createTable=false")) : this;
  }

  /** Baton's options, with their defaults. Call it once the store has opened. */
  String options() {
    return (isJdbc() ? JdbcUrl.parse(url).options() : RedisUrl.parse(url).options()).toString();
  }

  Locks open() {
    return open(warning -> Terminal.say("Warning: " + warning));
  }

  Locks open(Consumer<String> warnings) {
    LibraryLog.sendTo(warnings);
    try {
      // The jar has one provider for each URL. A host's BATON_PROVIDER is meant for its
      // application.
      return Locks.builder().url(forDrivers()).provider("").label("baton-cli").build();
    } catch (IllegalStateException noProvider) {
      // The library's advice is to add a jar, which the user of a command cannot do.
      throw new IllegalArgumentException(
          "Cannot use the URL "
              + this
              + ". Write it as redis://host:port, or as jdbc:postgresql://host:port/database or the"
              + " same with jdbc:mariadb: or jdbc:mysql:.",
          noProvider);
    }
  }

  /** MariaDB's driver speaks to MySQL too, but takes its URLs only if they have this option. */
  private String forDrivers() {
    boolean mysql = url.toLowerCase(Locale.ROOT).startsWith("jdbc:mysql:");
    return mysql ? with("permitMysqlScheme=true") : url;
  }

  private boolean isJdbc() {
    return new JdbcProvider().supports(url);
  }

  private String with(String option) {
    return url + (url.contains("?") ? "&" : "?") + option;
  }

  /** Without its secrets. */
  @Override
  public String toString() {
    return Urls.redact(url);
  }
}
