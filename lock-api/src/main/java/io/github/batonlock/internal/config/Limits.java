package io.github.batonlock.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Objects;

/** Checks names, durations and numbers of holders before any I/O. */
public final class Limits {
  private static final int MAX_NAME_BYTES = 1024;
  private static final Duration SHORTEST_LEASE = Duration.ofMillis(50);
  private static final Duration LONGEST_LEASE = Duration.ofDays(365);

  /** As good as for ever, and safe to add to any reading of the clock. */
  public static final Duration LONGEST_WAIT = Duration.ofDays(36_500);

  /** The limit of a claim that any number of holders may share. */
  public static final int ANY_NUMBER = Integer.MAX_VALUE;

  private Limits() {}

  public static String name(String name) {
    Objects.requireNonNull(name, "A lock's name must not be null.");
    checkSize(name);
    if (name.isBlank()) {
      throw new IllegalArgumentException("A lock's name must not be empty or blank.");
    }
    return checkCharacters(name);
  }

  /** Whether {@link #name} accepts it. */
  public static boolean isName(String text) {
    return !isTooLong(text) && !text.isBlank() && firstForbidden(text) < 0;
  }

  /** The start of a name. Unlike a name, it may be empty or blank. */
  public static String prefix(String prefix) {
    checkSize(Objects.requireNonNull(prefix, "The prefix must not be null. It may be empty."));
    return checkCharacters(prefix);
  }

  public static int listed(int limit) {
    if (limit < 1) {
      throw new IllegalArgumentException("The limit must be 1 or more, not " + limit + ".");
    }
    return limit;
  }

  /** A lease or maximum in nanoseconds, rounded up to whole milliseconds. */
  public static long lease(String setting, Duration time) {
    return between(setting, time, SHORTEST_LEASE);
  }

  public static long minimum(Duration time) {
    return between("holdAtLeast", time, Duration.ZERO);
  }

  public static int holders(int limit) {
    if (limit < 1) {
      throw new IllegalArgumentException(
          "sharedBy must be 1 or more, not " + limit + ". For no limit, use shared().");
    }
    return limit;
  }

  public static long waitNanos(Duration wait) {
    if (Objects.requireNonNull(wait, "wait").isNegative()) {
      return 0;
    }
    return (wait.compareTo(LONGEST_WAIT) < 0 ? wait : LONGEST_WAIT).toNanos();
  }

  public static long wholeMillis(long nanos) {
    return (nanos + 999_999) / 1_000_000 * 1_000_000;
  }

  private static boolean isTooLong(String name) {
    return name.length() > MAX_NAME_BYTES || name.getBytes(UTF_8).length > MAX_NAME_BYTES;
  }

  /** The index of the first character that no name may have, or -1. */
  private static int firstForbidden(String name) {
    for (int i = 0; i < name.length(); ) {
      int c = name.codePointAt(i);
      if (Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE) {
        return i;
      }
      i += Character.charCount(c);
    }
    return -1;
  }

  private static void checkSize(String name) {
    if (isTooLong(name)) {
      throw new IllegalArgumentException(
          "A lock's name is at most 1,024 bytes of UTF-8. Shorten it, or use a hash of it.");
    }
  }

  private static String checkCharacters(String name) {
    int index = firstForbidden(name);
    if (index >= 0) {
      int c = name.charAt(index);
      throw new IllegalArgumentException(
          String.format(
              "A lock's name has a %s, U+%04X, at index %d. Remove or encode it.",
              Character.isISOControl(c) ? "control character" : "lone surrogate", c, index));
    }
    return name;
  }

  private static long between(String setting, Duration time, Duration shortest) {
    Objects.requireNonNull(time, setting);
    if (time.compareTo(shortest) < 0 || time.compareTo(LONGEST_LEASE) > 0) {
      throw new IllegalArgumentException(
          setting + " must be from " + shortest.toMillis() + " ms to 365 days, not " + time + ".");
    }
    return wholeMillis(time.toNanos());
  }
}
