package io.github.batonlock.internal;

import java.util.regex.Pattern;

/** Makes text that another program may have written safe for a log or a terminal. */
public final class Printable {
  /** Control characters, and those that are invisible, end a line or turn the text around. */
  private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

  private Printable() {}

  /** Writes each unsafe character as its Unicode escape, which Java and JSON both understand. */
  public static String of(String text) {
    return UNSAFE.matcher(text).replaceAll(unsafe -> escapes(unsafe.group()));
  }

  private static String escapes(String unsafe) {
    StringBuilder escapes = new StringBuilder();
    unsafe.chars().forEach(c -> escapes.append(String.format("\\\\u%04x", c)));
    return escapes.toString();
  }
}
