package io.github.batonlock.tck.internal.network;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one host and port in a URL, and the text on either side of them. */
public record Address(String before, String host, int port, String after) {
  private static final Pattern URL =
      Pattern.compile(
          "([^/]*//(?:[^/?#]*@)?)([\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})((?:[/?;#].*)?)");

  /** Empty if the URL has no host, no port, or several. */
  public static Optional<Address> in(String url) {
    Matcher parts = URL.matcher(url);
    return parts.matches() && Integer.parseInt(parts.group(3)) <= 65_535
        ? Optional.of(
            new Address(
                parts.group(1), parts.group(2), Integer.parseInt(parts.group(3)), parts.group(4)))
        : Optional.empty();
  }

  String urlWith(String otherHost, int otherPort) {
    return before + otherHost + ":" + otherPort + after;
  }
}
