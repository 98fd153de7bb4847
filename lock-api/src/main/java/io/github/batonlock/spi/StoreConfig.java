package io.github.batonlock.spi;

import io.github.batonlock.internal.config.Urls;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link LockProvider} is asked to open. */
public final class StoreConfig {
  private final @Nullable String url;

  private StoreConfig(@Nullable String url) {
    this.url = url;
  }

  /** Asks for the provider's default store. */
  public static StoreConfig defaults() {
    return new StoreConfig(null);
  }

  /** Asks for the store at a URL. */
  public static StoreConfig of(String url) {
    return new StoreConfig(Urls.normalize(url));
  }

  /**
   * The URL, stripped and with its scheme in lower case; empty for the provider's default. It may
   * hold a password: in messages, use {@link #toString}.
   */
  public Optional<String> url() {
    return Optional.ofNullable(url);
  }

  /** The URL without its password and options. */
  @Override
  public String toString() {
    return url == null ? "the default URL" : Urls.redact(url);
  }
}
