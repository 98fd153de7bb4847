package io.github.batonlock.spring.internal.store;

import io.github.batonlock.spring.internal.DurationSetting;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.core.env.Environment;

/**
 * The {@code baton.*} properties, each null or false if unset. {@code
 * spring-configuration-metadata.json} describes them to IDEs. {@link MisspelledSettings} takes
 * every field here for a setting.
 */
public record BatonProperties(
    @Nullable String url,
    @Nullable String provider,
    @Nullable String prefix,
    @Nullable Duration lease,
    @Nullable Duration holdAtMost,
    @Nullable Duration timeout,
    @Nullable Boolean createTable,
    @Nullable String table,
    @Nullable Integer maxConnections,
    boolean endpointCanFree) {

  public static BatonProperties of(Environment environment) {
    String url = Placeholders.resolve(environment, "baton.url");
    if (url != null && url.isEmpty()) {
      throw new IllegalArgumentException(
          "baton.url is set but empty. Did a secret fail to load? Give it a URL, or unset it to"
              + " use the application's Redis or database.");
    }
    String provider = Placeholders.resolve(environment, "baton.provider");
    return new BatonProperties(
        url,
        provider == null || provider.isEmpty() ? null : provider,
        Placeholders.resolve(environment, "baton.prefix"),
        duration(environment, "baton.lease"),
        duration(environment, "baton.hold-at-most"),
        duration(environment, "baton.timeout"),
        converted(environment, "baton.create-table", Boolean.class, "true or false"),
        Placeholders.resolve(environment, "baton.table"),
        converted(environment, "baton.max-connections", Integer.class, "a whole number"),
        endpointCanFree(environment));
  }

  /** Read by itself, because it also applies to an application that has its own {@code Locks}. */
  public static boolean endpointCanFree(Environment environment) {
    return Boolean.TRUE.equals(
        converted(environment, "baton.endpoint-can-free", Boolean.class, "true or false"));
  }

  /** The application's name, cut to the 64 characters that a label may have. */
  public static Optional<String> label(Environment environment) {
    String name = Binder.get(environment).bind("spring.application.name", String.class).orElse("");
    return Optional.ofNullable(name)
        .map(String::strip)
        .filter(label -> !label.isEmpty())
        .map(label -> label.substring(0, Math.min(label.length(), 64)));
  }

  void refuseRedisSettings(String provider) {
    refuse("baton.prefix", prefix, "Redis", provider);
  }

  void refuseSqlSettings(String provider) {
    refuse("baton.table", table, "lock-jdbc", provider);
    refuse("baton.create-table", createTable, "lock-jdbc", provider);
    refuse("baton.max-connections", maxConnections, "lock-jdbc", provider);
  }

  void refuseTimeout(String provider) {
    refuse("baton.timeout", timeout, "Redis and lock-jdbc", provider);
  }

  /**
   * For a property that contradicts the URL's option. If nodes chose differently between two
   * prefixes or tables, they would not exclude each other.
   */
  static IllegalStateException contradiction(String option) {
    return new IllegalStateException(
        "baton.%s and the option %s in baton.url differ. Keep one."
            .formatted(DataObjectPropertyName.toDashedForm(option), option));
  }

  private static void refuse(String setting, @Nullable Object value, String user, String provider) {
    if (value != null) {
      throw new IllegalStateException(
          "%s is for %s, and the provider '%s' would ignore it. Unset it."
              .formatted(setting, user, provider));
    }
  }

  /** Null if the setting is absent or blank. */
  private static <T> @Nullable T converted(
      Environment environment, String setting, Class<T> type, String expected) {
    String text = Placeholders.resolve(environment, setting);
    try {
      return DefaultConversionService.getSharedInstance().convert(text, type);
    } catch (ConversionException e) {
      throw new IllegalArgumentException(
          "%s is '%s', which is not %s.".formatted(setting, text, expected), e);
    }
  }

  private static @Nullable Duration duration(Environment environment, String setting) {
    return DurationSetting.parse(setting, Placeholders.resolve(environment, setting));
  }

  /** Without the URL, which may hold a password. */
  @Override
  public String toString() {
    return "baton.*";
  }
}
