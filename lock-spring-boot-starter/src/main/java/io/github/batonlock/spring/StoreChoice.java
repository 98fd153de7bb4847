package io.github.batonlock.spring;

import io.github.batonlock.internal.config.Discovery;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.config.RedisUrl;
import io.github.batonlock.redis.internal.lock.RedisProvider;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;

/** Opens the store at {@code baton.url}, or else in the application's Redis. It never guesses. */
final class StoreChoice {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");

  private final BatonProperties properties;
  private final ApplicationContext context;

  StoreChoice(BatonProperties properties, ApplicationContext context) {
    this.properties = properties;
    this.context = context;
  }

  LockStore open() {
    if (properties.url() != null) {
      return at(StoreConfig.of(properties.url()));
    }
    RedisSettings redis = Present.DATA_REDIS ? ConnectionFactories.settings(context) : null;
    redis = redis != null ? redis : DataRedisProperties.settings(context);
    if (redis != null) {
      return follow(redis);
    }
    if (properties.provider() == null) {
      // The starter itself brings the in-memory provider, so its presence is nobody's choice.
      throw new IllegalStateException(
          "Baton has no store for its locks. Set baton.url to redis://host:port, or to memory: in a"
              + " test, or add spring-boot-starter-data-redis.");
    }
    return at(StoreConfig.defaults());
  }

  private LockStore at(StoreConfig config) {
    String url = config.url().orElse("");
    LockProvider provider =
        provider(config, RedisUrl.hasRedisScheme(url) ? client() : properties.provider());
    if (provider instanceof RedisProvider redis) {
      RedisSettings settings = RedisUrl.parse(url.isEmpty() ? "redis://localhost" : url);
      requireOneValue(url, "prefix", settings.options().prefix(), properties.prefix());
      requireOneValue(url, "timeout", settings.options().timeout(), properties.timeout());
      return open(redis, settings);
    }
    // A test replaces the URL alone, and keeps production's other settings.
    if (!provider.name().equals("memory")
        && (properties.prefix() != null || properties.timeout() != null)) {
      throw new IllegalStateException(
          "baton.prefix and baton.timeout are for Redis, and the provider '"
              + provider.name()
              + "' would ignore them. Unset them.");
    }
    return provider.open(config);
  }

  private LockStore follow(RedisSettings settings) {
    StoreConfig place = StoreConfig.of("redis://" + settings.endpoints().get(0));
    if (provider(place, client()) instanceof RedisProvider redis) {
      return open(redis, settings);
    }
    throw new IllegalStateException(
        "Only the providers lettuce and jedis follow the application's Redis. Set baton.url.");
  }

  private LockStore open(RedisProvider provider, RedisSettings settings) {
    RedisOptions options = settings.options();
    options = properties.prefix() == null ? options : options.withPrefix(properties.prefix());
    options = properties.timeout() == null ? options : options.withTimeout(properties.timeout());
    LOG.log(
        Level.INFO,
        "Locks are in Redis at %s, database %s, through %s: %s"
            .formatted(settings.endpoints(), settings.database(), provider.name(), options));
    return provider.open(settings.withOptions(options));
  }

  private LockProvider provider(StoreConfig config, @Nullable String name) {
    return Discovery.provider(config, name, context.getClassLoader());
  }

  /** The named provider, or else the one for the client that Boot would choose. */
  private String client() {
    String boots =
        context
            .getEnvironment()
            .getProperty(
                "spring.data.redis.client-type",
                Present.JEDIS && !Present.LETTUCE ? "jedis" : "lettuce");
    String name = Objects.requireNonNullElse(properties.provider(), boots.strip());
    if ((name.equalsIgnoreCase("jedis") && !Present.JEDIS)
        || (name.equalsIgnoreCase("lettuce") && !Present.LETTUCE)) {
      throw new IllegalStateException(
          "Baton needs a Redis client, and "
              + name
              + " is not on the classpath. Add io.lettuce:lettuce-core or redis.clients:jedis.");
    }
    return name;
  }

  /** Nodes that settled such a conflict differently would not exclude each other. */
  private static void requireOneValue(
      String url, String option, Object inUrl, @Nullable Object property) {
    if (property != null
        && !property.equals(inUrl)
        && Pattern.compile("(?i)[?&]\\s*" + option + "\\s*=").matcher(url).find()) {
      throw new IllegalStateException(
          "baton.%s and the option %s in baton.url differ. Keep one.".formatted(option, option));
    }
  }
}
