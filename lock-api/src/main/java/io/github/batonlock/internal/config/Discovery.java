package io.github.batonlock.internal.config;

import static java.util.stream.Collectors.joining;

import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the one provider that the settings ask for. It never falls back to another. */
public final class Discovery {
  private static final Pattern REDIS = Pattern.compile("(rediss?|valkeys?)([+-]\\w+)?://");
  private static final Pattern JDBC = Pattern.compile("jdbc:(\\w{1,32}):");
  private static final Pattern SQL = Pattern.compile("(?i)(jdbc:)?(postgres(ql)?|mysql|mariadb):");
  private static final Pattern NO_SCHEME = Pattern.compile("[^:]*(:\\d+([/,?].*)?)?|\\W.*");
  private static final Pattern PROVIDER_NAME = Pattern.compile("[\\w .-]{1,64}");
  private static final Pattern OWN_REDIS_PROVIDER =
      Pattern.compile("batonlock\\.redis\\.(jedis|lettuce)\\.");
  private static final int MAX_BROKEN = 20;

  /** By class name: two class loaders may each have a copy of one provider. */
  private final Map<String, LockProvider> found = new LinkedHashMap<>();

  private final List<Throwable> broken = new ArrayList<>();

  private Discovery(@Nullable ClassLoader loader) {
    if (loader != null) {
      load(loader);
    } else {
      load(Thread.currentThread().getContextClassLoader());
      load(Discovery.class.getClassLoader());
    }
  }

  /** Opens the store, taking what code has not set from system properties and the environment. */
  public static LockStore open(
      @Nullable String url, @Nullable String name, @Nullable ClassLoader loader) {
    StoreConfig config = config(url);
    return provider(config, name, loader).open(config);
  }

  /** The provider for a store, by the given name or else the one that the settings give. */
  public static LockProvider provider(
      StoreConfig config, @Nullable String name, @Nullable ClassLoader loader) {
    String wanted = name != null ? name : System.getProperty("baton.provider");
    wanted = wanted != null ? wanted : System.getenv().getOrDefault("BATON_PROVIDER", "");
    return new Discovery(loader).choose(config, wanted.strip());
  }

  private static StoreConfig config(@Nullable String fromCode) {
    if (fromCode != null) {
      return checked("The lock URL", fromCode);
    }
    String property = System.getProperty("baton.url");
    if (property != null) {
      return checked("The system property baton.url", property);
    }
    String variable = System.getenv("BATON_URL");
    return variable != null ? checked("BATON_URL", variable) : StoreConfig.defaults();
  }

  private static StoreConfig checked(String source, String url) {
    if (url.isBlank()) {
      throw new IllegalArgumentException(
          source + " is set but empty. Did a secret fail to load? Give it a URL, or unset it.");
    }
    return StoreConfig.of(url);
  }

  private void load(@Nullable ClassLoader loader) {
    Iterator<LockProvider> providers = ServiceLoader.load(LockProvider.class, loader).iterator();
    while (broken.size() < MAX_BROKEN) {
      try {
        if (!providers.hasNext()) {
          return;
        }
        LockProvider provider = providers.next();
        found.putIfAbsent(provider.getClass().getName(), provider);
      } catch (ServiceConfigurationError | LinkageError e) {
        broken.add(e);
      }
    }
  }

  private LockProvider choose(StoreConfig config, String name) {
    String url = config.url().orElse(null);
    // A test's `memory:` wins over the provider that production names.
    boolean byName = !name.isEmpty() && (url == null || !url.startsWith("memory:"));
    List<LockProvider> fitting =
        found.values().stream()
            .filter(provider -> url == null || provider.supports(url))
            .filter(provider -> !byName || provider.name().equalsIgnoreCase(name))
            .toList();
    broken.removeIf(failure -> cannotBeWanted(failure, url, byName ? name : ""));
    if (fitting.size() > 1) {
      throw failure(
          "More than one lock provider for " + config,
          "Choose with baton.provider, BATON_PROVIDER or Builder.provider(), "
              + (url == null ? "set baton.url, " : "")
              + "or keep just one on the classpath.");
    }
    if (fitting.isEmpty() && url != null && NO_SCHEME.matcher(url).matches()) {
      throw new IllegalArgumentException(
          "The lock URL "
              + config
              + " does not start with a scheme. Write redis://host:port or memory:, unquoted.");
    }
    if (fitting.isEmpty()) {
      String shown = PROVIDER_NAME.matcher(name).matches() ? name : "***";
      String serving = url == null ? "" : names(provider -> provider.supports(url));
      String cure =
          serving.isEmpty() ? whatToAdd(url) : "Name " + serving + " instead, or change the URL.";
      if (byName && url != null && wasFound(name)) {
        throw failure(
            "The lock provider '" + shown + "' does not serve the scheme of " + config, cure);
      }
      throw failure(
          "No lock provider " + (byName ? "named '" + shown + "' " : "") + "for " + config,
          (byName ? "Check the provider's name. " : "") + cure);
    }
    if (url == null && !byName && !broken.isEmpty()) {
      // The provider that did load may be the in-memory one, which excludes no other process.
      throw failure("A lock provider failed to load", "Mend it, or set baton.url.");
    }
    return fitting.get(0);
  }

  /**
   * The starter brings both Redis providers, and the one that has no client fails to load. That is
   * no cause of a failure, unless it could have been chosen.
   */
  private static boolean cannotBeWanted(Throwable failure, @Nullable String url, String name) {
    Matcher own = OWN_REDIS_PROVIDER.matcher(failure.toString());
    return own.find()
        && ((url != null && !REDIS.matcher(url).lookingAt())
            || (!name.isEmpty() && !name.equalsIgnoreCase(own.group(1))));
  }

  private boolean wasFound(String name) {
    return !names(provider -> provider.name().equalsIgnoreCase(name)).isEmpty();
  }

  private String whatToAdd(@Nullable String url) {
    if (url == null) {
      return "Add lock-redis-jedis, lock-redis-lettuce, lock-jdbc or lock-inmemory.";
    }
    if (REDIS.matcher(url).lookingAt()) {
      return "Add lock-redis-jedis or lock-redis-lettuce.";
    }
    String sqlSchemes = "jdbc:postgresql:, jdbc:mysql: and jdbc:mariadb:";
    if (SQL.matcher(url).lookingAt()) {
      return (wasFound("jdbc") ? "Use one of" : "Add lock-jdbc, which serves")
          + " the schemes "
          + sqlSchemes
          + ".";
    }
    Matcher jdbc = JDBC.matcher(url);
    if (jdbc.lookingAt()) {
      return "lock-jdbc serves " + sqlSchemes + ", and not " + jdbc.group(1) + ".";
    }
    return url.startsWith("memory:")
        ? "Add lock-inmemory. If the build has it in test scope, it is missing outside tests."
        : "Check the scheme (Baton's own start with redis://, rediss://, jdbc: or memory:), or add"
            + " a provider that serves it.";
  }

  private IllegalStateException failure(String problem, String cure) {
    String names = names(any -> true);
    StringBuilder message = new StringBuilder(problem);
    message.append(". Found: ").append(names.isEmpty() ? "none" : names).append(". ");
    // ServiceLoader's own message says only that the provider could not be instantiated.
    broken.stream()
        .map(error -> String.valueOf(Objects.requireNonNullElse(error.getCause(), error)))
        .distinct()
        .forEach(why -> message.append("Failed to load: " + why.replaceFirst("\\.?$", ". ")));
    return new IllegalStateException(message + cure, broken.isEmpty() ? null : broken.get(0));
  }

  private String names(Predicate<LockProvider> which) {
    return found.values().stream()
        .filter(which)
        .map(LockProvider::name)
        .sorted()
        .collect(joining(", "));
  }
}
