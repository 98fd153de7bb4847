package io.github.batonlock.spring.internal.store;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.integration.FrameworkSupport;
import io.github.batonlock.redis.internal.integration.RedisClients;
import io.github.batonlock.redis.internal.integration.RedisStoreBuilder;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import io.github.batonlock.spring.internal.OptionalLibraries;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;

/**
 * Opens the store at {@code baton.url}, or else in the application's database if {@code
 * baton.provider} is jdbc, or else in the application's Redis, or else the default store of {@code
 * baton.provider}. With none of those, it fails.
 */
public final class StoreSelector {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");

  private final BatonProperties properties;
  private final ApplicationContext context;

  public StoreSelector(BatonProperties properties, ApplicationContext context) {
    this.properties = properties;
    this.context = context;
  }

  public LockStore open() {
    if (properties.url() != null) {
      return openAt(StoreConfig.of(properties.url()));
    }
    if ("jdbc".equalsIgnoreCase(properties.provider())) {
      return openInDatabase();
    }
    RedisStoreBuilder redis =
        OptionalLibraries.DATA_REDIS ? ConnectionFactories.find(context) : null;
    redis = redis != null ? redis : DataRedisProperties.find(context);
    if (redis != null) {
      return follow(redis);
    }
    if (properties.provider() == null) {
      // The starter always brings the in-memory provider, so finding it does not mean that the user
      // wants it.
      throw new IllegalStateException(
          "Baton has no store for its locks. Set baton.url to redis://host:port, or to memory: in a"
              + " test, or add spring-boot-starter-data-redis. To use the application's database,"
              + " add lock-jdbc and set baton.provider=jdbc.");
    }
    return openAt(StoreConfig.defaults());
  }

  private LockStore openInDatabase() {
    LockProvider provider;
    try {
      // The application may have a provider of its own with this name. If it has both, this fails.
      provider = provider(StoreConfig.defaults(), "jdbc");
    } catch (IllegalStateException e) {
      throw OptionalLibraries.LOCK_JDBC
          ? e
          : new IllegalStateException(
              "baton.provider is jdbc, and lock-jdbc is not on the classpath. Add"
                  + " io.github.batonlock:lock-jdbc.",
              e);
    }
    return OptionalLibraries.LOCK_JDBC && SqlStores.isBatons(provider)
        ? new SqlStores(properties).inDatabaseOf(context)
        : openOther(provider, StoreConfig.defaults());
  }

  private LockStore openAt(StoreConfig config) {
    String url = config.url().orElse("");
    LockProvider provider =
        provider(config, FrameworkSupport.isRedisUrl(url) ? client(null) : properties.provider());
    if (FrameworkSupport.isRedisProvider(provider)) {
      RedisStoreBuilder redis =
          RedisStoreBuilder.fromUrl(url.isEmpty() ? "redis://localhost" : url);
      requireOneValue(url, "prefix", redis.options().prefix(), properties.prefix());
      requireOneValue(url, "timeout", redis.options().timeout(), properties.timeout());
      return open(provider, redis);
    }
    if (OptionalLibraries.LOCK_JDBC && SqlStores.isBatons(provider)) {
      return new SqlStores(properties).at(url);
    }
    return openOther(provider, config);
  }

  private LockStore openOther(LockProvider provider, StoreConfig config) {
    // A test may set memory: as the URL and keep production's other settings, so allow that.
    if (!provider.name().equals("memory")) {
      properties.refuseRedisSettings(provider.name());
      properties.refuseSqlSettings(provider.name());
      properties.refuseTimeout(provider.name());
    }
    return provider.open(config);
  }

  private LockStore follow(RedisStoreBuilder redis) {
    LockProvider provider = provider(redis.firstServer(), client(redis.client()));
    if (FrameworkSupport.isRedisProvider(provider)) {
      return open(provider, redis);
    }
    throw new IllegalStateException(
        "Only the providers lettuce and jedis follow the application's Redis. Set baton.url.");
  }

  private LockStore open(LockProvider provider, RedisStoreBuilder redis) {
    properties.refuseSqlSettings(provider.name());
    RedisOptions options = redis.options();
    options = properties.prefix() == null ? options : options.withPrefix(properties.prefix());
    options = properties.timeout() == null ? options : options.withTimeout(properties.timeout());
    LOG.log(
        Level.INFO,
        "Locks are in Redis at %s, through %s: %s".formatted(redis, provider.name(), options));
    return redis.options(options).open(provider);
  }

  private LockProvider provider(StoreConfig config, @Nullable String name) {
    return FrameworkSupport.findProvider(config, name, context.getClassLoader());
  }

  /** The named provider, or else the one for the factory's client or the one that Boot chooses. */
  private String client(@Nullable RedisClients ofFactory) {
    String bootsChoice =
        context
            .getEnvironment()
            .getProperty(
                "spring.data.redis.client-type",
                OptionalLibraries.JEDIS && !OptionalLibraries.LETTUCE ? "jedis" : "lettuce");
    String applications = ofFactory != null ? ofFactory.provider() : bootsChoice.strip();
    String name =
        Objects.requireNonNullElse(
            properties.provider(), RedisClients.usableInPlaceOf(applications, getClass()));
    if ((name.equalsIgnoreCase("jedis") && !OptionalLibraries.JEDIS)
        || (name.equalsIgnoreCase("lettuce") && !OptionalLibraries.LETTUCE)) {
      throw new IllegalStateException(
          "Baton needs a Redis client, and "
              + name
              + " is not on the classpath. Add io.lettuce:lettuce-core or redis.clients:jedis.");
    }
    return name;
  }

  private static void requireOneValue(
      String url, String option, Object inUrl, @Nullable Object property) {
    if (property != null
        && !property.equals(inUrl)
        && Pattern.compile("(?i)[?&]\\s*" + option + "\\s*=").matcher(url).find()) {
      throw BatonProperties.contradiction(option);
    }
  }
}
