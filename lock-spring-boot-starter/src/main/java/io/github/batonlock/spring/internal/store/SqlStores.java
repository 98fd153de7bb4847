package io.github.batonlock.spring.internal.store;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.internal.JdbcProvider;
import io.github.batonlock.jdbc.internal.JdbcUrl;
import io.github.batonlock.jdbc.internal.OwnPool;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spring.internal.OptionalLibraries;
import java.lang.System.Logger.Level;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;

/** Opens a store of {@code lock-jdbc}. Load this class only if the application has that. */
final class SqlStores {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");

  /** How the store refuses the embedded databases that Boot sets up by itself. */
  private static final Pattern EMBEDDED = Pattern.compile("database is (H2|HSQL|Apache Derby)");

  private final BatonProperties properties;

  SqlStores(BatonProperties properties) {
    if (!OptionalLibraries.HIKARI) {
      throw new IllegalStateException(
          "Baton needs HikariCP for its connections to the database, and it is not on the"
              + " classpath. Add com.zaxxer:HikariCP, or do not exclude it from lock-jdbc.");
    }
    properties.refuseRedisSettings("jdbc");
    this.properties = properties;
  }

  /** An application may have a provider of its own for JDBC URLs, even with the same name. */
  static boolean isBatons(LockProvider provider) {
    return provider instanceof JdbcProvider;
  }

  LockStore at(String text) {
    JdbcUrl url = JdbcUrl.parse(text);
    JdbcOptions options = withProperties(url.options());
    requireOneValue(url, options, "table", JdbcOptions::table);
    requireOneValue(url, options, "createTable", JdbcOptions::createTable);
    requireOneValue(url, options, "timeout", JdbcOptions::timeout);
    requireOneValue(url, options, "maxConnections", JdbcOptions::maxConnections);
    LOG.log(Level.INFO, "Locks are in the database at %s: %s".formatted(url, options));
    return OwnPool.open(url, options);
  }

  LockStore inDatabaseOf(ApplicationContext context) {
    JdbcOptions options = withProperties(JdbcOptions.defaults());
    ApplicationDatabase database = ApplicationDatabase.of(context);
    LockStore store;
    try {
      store = OwnPool.open(database.login(), database.poolConfig(), database.name(), options);
    } catch (LockStoreException e) {
      Matcher embedded = EMBEDDED.matcher(String.valueOf(e.getMessage()));
      if (embedded.find()) {
        throw ApplicationDatabase.cannotUse(
            "it is " + embedded.group(1) + ", and not PostgreSQL, MySQL or MariaDB");
      }
      throw e;
    }
    LOG.log(Level.INFO, "Locks are in %s: %s".formatted(database.name(), options));
    return store;
  }

  private JdbcOptions withProperties(JdbcOptions options) {
    options = with(options, "table", properties.table(), JdbcOptions::withTable);
    options = with(options, "create-table", properties.createTable(), JdbcOptions::withCreateTable);
    options = with(options, "timeout", properties.timeout(), JdbcOptions::withTimeout);
    return with(
        options, "max-connections", properties.maxConnections(), JdbcOptions::withMaxConnections);
  }

  private static <T> JdbcOptions with(
      JdbcOptions options,
      String setting,
      @Nullable T value,
      BiFunction<JdbcOptions, T, JdbcOptions> change) {
    try {
      return value == null ? options : change.apply(options, value);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "baton.%s is not valid. %s".formatted(setting, e.getMessage()), e);
    }
  }

  private static void requireOneValue(
      JdbcUrl url, JdbcOptions chosen, String option, Function<JdbcOptions, Object> value) {
    if (url.sets(option) && !value.apply(chosen).equals(value.apply(url.options()))) {
      throw BatonProperties.contradiction(option);
    }
  }
}
