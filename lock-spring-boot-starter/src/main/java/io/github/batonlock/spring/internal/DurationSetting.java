package io.github.batonlock.spring.internal;

import io.github.batonlock.redis.internal.integration.FrameworkSupport;
import io.github.batonlock.spring.Locked;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Reads a duration from a property or from an attribute of {@link Locked}. */
public final class DurationSetting {
  private DurationSetting() {}

  /** Null if the text is absent or blank. */
  public static @Nullable Duration parse(String setting, @Nullable String text) {
    if (text == null || text.isBlank()) {
      return null;
    }
    return FrameworkSupport.parseDuration(text)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "%s is '%s', which is not a duration with a unit. Write 500ms, 5s, 1h30m or PT5S."
                        .formatted(setting, text)));
  }
}
