package io.github.batonlock.spring;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads durations as people type them. Boot's own reader takes a bare number for milliseconds,
 * which would turn {@code lease=60} into a lease that is lost at the first hiccup.
 */
final class Durations {
  private static final Pattern PART = Pattern.compile("\\G(\\d{1,9}(?:\\.\\d{1,9})?) *([a-z]+) *");

  private Durations() {}

  /** Null if the text is absent or blank. */
  static @Nullable Duration parse(String setting, @Nullable String text) {
    if (text == null || text.isBlank()) {
      return null;
    }
    Duration time = read(text.strip().toLowerCase(Locale.ROOT));
    if (time == null || time.isNegative()) {
      throw new IllegalArgumentException(
          "%s is '%s', which is not a duration with a unit. Write 500ms, 5s, 1h30m or PT5S."
              .formatted(setting, text));
    }
    return time;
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
        sum = sum.plusMillis(new BigDecimal(part.group(1)).multiply(millis).longValue());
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
