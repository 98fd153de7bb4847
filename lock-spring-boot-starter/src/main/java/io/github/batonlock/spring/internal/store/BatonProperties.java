package io.github.batonlock.spring.internal.store;

import io.github.batonlock.spring.internal.DurationSetting;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * The {@code baton.*} properties, each null if unset. {@code spring-configuration-metadata.json}
 * describes them to IDEs.
 */
public record BatonProperties(
    @Nullable String url,
    @Nullable String provider,
    @Nullable String prefix,
    @Nullable Duration lease,
    @Nullable Duration timeout,
    @Nullable String label) {
  private static final int MAX_LABEL = 64;

  public static BatonProperties of(Environment environment) {
    Binder binder = Binder.get(environment);
    String url = text(binder, "baton.url");
    if (url != null && url.isEmpty()) {
      throw new IllegalArgumentException(
          "baton.url is set but empty. Did a secret fail to load? Give it a URL, or unset it to"
              + " follow spring.data.redis.*.");
    }
    String provider = text(binder, "baton.provider");
    String application = text(binder, "spring.application.name");
    return new BatonProperties(
        url,
        provider == null || provider.isEmpty() ? null : provider,
        text(binder, "baton.prefix"),
        DurationSetting.parse("baton.lease", text(binder, "baton.lease")),
        DurationSetting.parse("baton.timeout", text(binder, "baton.timeout")),
        application == null || application.isEmpty()
            ? null
            : application.substring(0, Math.min(application.length(), MAX_LABEL)));
  }

  private static @Nullable String text(Binder binder, String name) {
    return binder.bind(name, String.class).map(String::strip).orElse(null);
  }

  /** Without the URL, which may hold a password. */
  @Override
  public String toString() {
    return "baton.*";
  }
}
