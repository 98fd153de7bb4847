package io.github.batonlock.tck.internal.model;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes values so that a reader of a report can tell them apart. */
public final class ReportText {
  private static final Pattern RUN = Pattern.compile("(.)\\1{15,}+");

  private ReportText() {}

  /**
   * Quotes a name or owner id. All but ASCII is escaped, since many of the kit's names look alike.
   * A long run of one character is shortened, as in {@code <500 x a>}.
   */
  public static String quote(String value) {
    String shortened =
        RUN.matcher(value)
            .replaceAll(
                run ->
                    Matcher.quoteReplacement(
                        "<"
                            + run.group().length() / run.group(1).length()
                            + " x "
                            + run.group(1)
                            + ">"));
    StringBuilder text = new StringBuilder("\"");
    shortened
        .chars()
        .forEach(c -> text.append(c < 127 ? Character.toString(c) : String.format("\\u%04x", c)));
    return text.append('"').toString();
  }

  public static String ms(long millis) {
    return String.format(Locale.ROOT, "%,d ms", millis);
  }
}
