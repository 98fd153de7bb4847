package io.github.batonlock.internal.config;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads durations as people type them: {@code 500ms}, {@code 1.5 s}, {@code 1h30m} or {@code PT5S}.
 * Any number but 0 needs a unit. If a bare number meant milliseconds, {@code lease=60} would be a
 * lease that is lost at the first hiccup.
 */
public final class Durations {
  private static final Pattern PART =
      Pattern.compile("\\G(\\d{1,9}(?:\\.\\d{1,9})?)\\s*([a-z]+)\\s*");

  private Durations() {}

  /**
   * Empty if the text is not a duration, or is negative. The caller words the error, because only
   * it knows whether the text may be part of a password.
   */
  public static Optional<Duration> parse(String typed) {
    return Optional.ofNullable(read(typed.strip().toLowerCase(Locale.ROOT)))
        .filter(time -> !time.isNegative());
  }

  private static @Nullable Duration read(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    try {
      return Duration.parse(text);
    } catch (DateTimeParseException notIso) {
      Duration sum = Duration.ZERO;
      for (Matcher part = PART.matcher(text); part.find(); ) {
        ChronoUnit unit = unit(part.group(2));
        if (unit == null) {
          break;
        }
        BigDecimal millis = BigDecimal.valueOf(unit.getDuration().toMillis());
        sum =
            sum.plusMillis(
                new BigDecimal(part.group(1))
                    .multiply(millis)
                    .setScale(0, RoundingMode.HALF_UP)
                    .longValue());
        if (part.end() == text.length()) {
          return sum;
        }
      }
      return null;
    }
  }

  private static @Nullable ChronoUnit unit(String word) {
    return switch (word) {
      case "ms", "millis", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
      case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
      case "m", "min", "mins", "minute", "minutes" -> ChronoUnit.MINUTES;
      case "h", "hr", "hrs", "hour", "hours" -> ChronoUnit.HOURS;
      case "d", "day", "days" -> ChronoUnit.DAYS;
      default -> null;
    };
  }
}
