package io.github.batonlock.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An argument or a variable, as the bytes that baton was given.
 *
 * <p>The JVM decodes them by the locale. Under cron, which sets none, it turns each byte outside
 * ASCII into U+FFFD. One name would then be two different locks on two hosts.
 */
final class NativeText {
  private static final Charset OF_LOCALE =
      Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

  private final byte[] bytes;

  private NativeText(byte[] bytes) {
    this.bytes = bytes;
  }

  static List<NativeText> arguments(String[] decoded) {
    List<String> given = ProcFiles.entries(ProcessHandle.current(), "cmdline");
    int first = given.size() - decoded.length; // The JVM's own arguments come before.
    List<NativeText> arguments = new ArrayList<>();
    for (int i = 0; i < decoded.length; i++) {
      arguments.add(recover("An argument", decoded[i], first < 0 ? null : given.get(first + i)));
    }
    return arguments;
  }

  static Optional<NativeText> variable(String name) {
    String given =
        ProcFiles.entries(ProcessHandle.current(), "environ").stream()
            .filter(entry -> entry.startsWith(name + "="))
            .map(entry -> entry.substring(name.length() + 1))
            .findFirst()
            .orElse(null);
    return Optional.ofNullable(System.getenv(name)).map(value -> recover(name, value, given));
  }

  static boolean isGarbled(String decoded) {
    return decoded.indexOf('\uFFFD') >= 0;
  }

  private static NativeText recover(String what, String decoded, @Nullable String given) {
    if (given != null) {
      byte[] bytes = given.getBytes(ISO_8859_1);
      // Java 17 decodes variables by the default charset.
      if (decoded.equals(new String(bytes, OF_LOCALE))
          || decoded.equals(new String(bytes, Charset.defaultCharset()))) {
        return new NativeText(bytes);
      }
    }
    if (isGarbled(decoded)) {
      throw new IllegalArgumentException(
          what
              + " has bytes that Java cannot read in this locale. Use UTF-8, and set LC_ALL to a UTF-8 locale.");
    }
    return new NativeText(decoded.getBytes(OF_LOCALE));
  }

  /** The text, read as UTF-8 whatever the locale. {@code what} names it in the error. */
  String utf8(String what) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException(
          what + " is not UTF-8. Baton reads UTF-8 in any locale.", e);
    }
  }

  /** The string that the JVM hands to a child process as these very bytes, if there is one. */
  Optional<String> forChild() {
    String text = new String(bytes, OF_LOCALE);
    // Java 17 encodes a child's arguments by the default charset, and later versions by the locale.
    boolean exact =
        Arrays.equals(text.getBytes(OF_LOCALE), bytes)
            && Arrays.equals(text.getBytes(Charset.defaultCharset()), bytes);
    return exact ? Optional.of(text) : Optional.empty();
  }

  /** ASCII that {@code printf %b} turns back into these bytes. */
  String forPrintf() {
    StringBuilder escaped = new StringBuilder();
    for (byte b : bytes) {
      if (b < 0 || b == '\\') {
        escaped.append("\\0").append(Integer.toOctalString(b & 0xff));
      } else {
        escaped.append((char) b);
      }
    }
    return escaped.toString();
  }

  /** For messages only: bytes that are not UTF-8 are replaced. */
  @Override
  public String toString() {
    return new String(bytes, UTF_8);
  }
}
