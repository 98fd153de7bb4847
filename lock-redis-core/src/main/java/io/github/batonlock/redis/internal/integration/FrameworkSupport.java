package io.github.batonlock.redis.internal.integration;

import io.github.batonlock.internal.config.Discovery;
import io.github.batonlock.internal.config.Durations;
import io.github.batonlock.redis.internal.config.RedisUrl;
import io.github.batonlock.redis.internal.lock.RedisProvider;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.StoreConfig;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lets a framework read its own settings by the same rules as the rest of Baton. */
public final class FrameworkSupport {
  private FrameworkSupport() {}

  /** The provider that {@code Locks.Builder} would pick. Throws unless exactly one fits. */
  public static LockProvider findProvider(
      StoreConfig config, @Nullable String name, @Nullable ClassLoader loader) {
    return Discovery.provider(config, name, loader);
  }

  /** Whether {@link RedisStoreBuilder#open} accepts this provider. */
  public static boolean isRedisProvider(LockProvider provider) {
    return provider instanceof RedisProvider;
  }

  /** Looks only at the scheme. */
  public static boolean isRedisUrl(String url) {
    return RedisUrl.hasRedisScheme(url);
  }

  /** Reads text such as {@code 500ms} or {@code PT5S}. Empty if it is no duration, or negative. */
  public static Optional<Duration> parseDuration(String text) {
    return Durations.parse(text);
  }
}
