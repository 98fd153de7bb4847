package io.github.batonlock.internal.engine;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.Optional;

/**
 * Makes owner ids: {@code label/host/process/thread/time/random}, at most 255 ASCII characters. The
 * last part alone makes an id unique; the rest is for people.
 *
 * <p>Each id draws new random bytes. A counter would not do: the JVMs that are restored from one
 * snapshot would all count alike.
 */
public final class OwnerIds {
  public static final int MAX_LABEL = 64;
  private static final int MAX_HOST = 63;
  private static final int MAX_THREAD = 40;
  private static final String HOST = printable(hostName(), MAX_HOST);

  private final String process;
  private final SecureRandom random = new SecureRandom();
  private volatile Time latest = new Time(0, "");

  /** Formatting a time costs more than the rest of an acquire, so it is done once a millisecond. */
  private record Time(long millis, String text) {}

  OwnerIds(String label) {
    process = printable(label, MAX_LABEL) + '/' + HOST + '/' + ProcessHandle.current().pid();
  }

  String next(String threadName) {
    byte[] bytes = new byte[12];
    random.nextBytes(bytes);
    String unique = Base64.getUrlEncoder().encodeToString(bytes);
    return process + '/' + printable(threadName, MAX_THREAD) + '/' + time() + '/' + unique;
  }

  public static Optional<Instant> timeIn(String owner) {
    String[] parts = owner.split("/", -1);
    try {
      return parts.length == 6 ? Optional.of(Instant.parse(parts[4])) : Optional.empty();
    } catch (DateTimeParseException foreign) {
      return Optional.empty();
    }
  }

  private String time() {
    long millis = System.currentTimeMillis();
    Time time = latest;
    if (time.millis != millis) {
      time = new Time(millis, Instant.ofEpochMilli(millis).toString());
      latest = time;
    }
    return time.text;
  }

  /** Replaces each character that is not safe to paste into a shell or a log with an underscore. */
  private static String printable(String text, int maxLength) {
    char[] chars = new char[Math.min(text.length(), maxLength)];
    for (int i = 0; i < chars.length; i++) {
      char c = text.charAt(i);
      chars[i] = c < 128 && (Character.isLetterOrDigit(c) || "-.:@".indexOf(c) >= 0) ? c : '_';
    }
    return new String(chars);
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unknown";
    }
  }
}
