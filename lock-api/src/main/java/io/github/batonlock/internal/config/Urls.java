package io.github.batonlock.internal.config;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cleans up store URLs as people type them, and hides their secrets. */
public final class Urls {
  private static final int MAX_LENGTH = 8192;
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:");
  private static final Pattern UP_TO_SLASHES =
      Pattern.compile("(?:jdbc:(?:\\w+:)?)?" + SCHEME.pattern() + "//");
  private static final Pattern PLAIN = Pattern.compile("memory:[\\w./-]*|[\\w.-]+:\\d{1,5}");
  private static final Pattern USER = Pattern.compile("[\\w.-]*:");
  private static final Pattern OPTIONS = Pattern.compile("[?;#&]|[,/ ](?=\\w+=)");
  private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
  private static final Pattern PLACE = Pattern.compile("(?:" + HOST + ",?+)*+(?:/[\\w./-]*)?");

  private Urls() {}

  /** Strips the URL and puts its scheme in lower case. */
  public static String normalize(String url) {
    String stripped = url.strip();
    if (stripped.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("A lock URL is at most " + MAX_LENGTH + " characters.");
    }
    Matcher scheme = SCHEME.matcher(stripped);
    return scheme.lookingAt()
        ? scheme.group().toLowerCase(Locale.ROOT) + stripped.substring(scheme.end())
        : stripped;
  }

  /**
   * The URL for a message. A malformed URL may have its password anywhere, so this shows only the
   * parts that it recognises as harmless.
   */
  public static String redact(String url) {
    Matcher scheme = UP_TO_SLASHES.matcher(url);
    if (!scheme.lookingAt()) {
      return PLAIN.matcher(url).matches() ? url : "***";
    }
    String rest = url.substring(scheme.end());
    Matcher options = OPTIONS.matcher(rest);
    int placeEnd = options.find() ? options.start() : rest.length();
    int placeStart = rest.lastIndexOf('@') + 1;
    if (placeStart > placeEnd || !PLACE.matcher(rest).region(placeStart, placeEnd).matches()) {
      return scheme.group() + "***";
    }
    Matcher user = USER.matcher(rest);
    String credentials = placeStart == 0 ? "" : (user.lookingAt() ? user.group() : "") + "***@";
    String hiddenOptions = placeEnd < rest.length() ? rest.charAt(placeEnd) + "***" : "";
    return scheme.group() + credentials + rest.substring(placeStart, placeEnd) + hiddenOptions;
  }
}
