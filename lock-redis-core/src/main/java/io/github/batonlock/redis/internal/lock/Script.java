package io.github.batonlock.redis.internal.lock;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Lua scripts. Each is {@code constants.lua} and then its own file, in which a line {@code --
 * #include name.lua} stands for that file.
 */
enum Script {
  ACQUIRE("acquire", 4),
  ACQUIRE_SHARED("acquire_shared", 5),
  RELEASE("release", 5),
  RELEASE_EXCLUSIVE("release", 4),
  RELEASE_AFTER("release_after", 5),
  RENEW("renew", 1),
  RENEW_SHARED("renew_shared", 5),
  INSPECT("inspect", 1),
  INSPECT_SHARED("inspect", 5),
  STATUS("status", 5),
  STATUS_OF_KEY("status", 1),
  PROBE("probe", 1);

  /** The reply of a script that has done its share of tidying up, and nothing for its caller. */
  static final Long UNFINISHED = -3L;

  /** The reply of a script that found the name shared, and was not given the holders' key. */
  static final Long SHARED = -4L;

  private final int keyCount;
  private final String source;
  private final String sha1;

  /** It gets the first {@code keyCount} of {@link Keys#all}. */
  Script(String file, int keyCount) {
    this.keyCount = keyCount;
    this.source = read("constants") + withIncludes(read(file));
    this.sha1 = sha1(source);
  }

  int keyCount() {
    return keyCount;
  }

  /** Whether a holder sends it. Such a script does not wait behind those of waiters. */
  boolean isUrgent() {
    return switch (this) {
      case ACQUIRE, ACQUIRE_SHARED, INSPECT, INSPECT_SHARED, STATUS, STATUS_OF_KEY -> false;
      default -> true;
    };
  }

  /**
   * What to run instead while the lock's slot is moving, when a script is refused unless all its
   * keys exist on one server. An exclusive lock has no holders' key. A renewal shortens it just as
   * well as a release within its minimum, and only leaves out the wake-up. A status leaves out the
   * queue.
   */
  Script whileSlotMoves() {
    return switch (this) {
      case RELEASE -> RELEASE_EXCLUSIVE;
      case RELEASE_AFTER -> RENEW;
      case STATUS -> STATUS_OF_KEY;
      default -> this;
    };
  }

  /** What to run if this script, or the one that stands in for it, replies {@link #SHARED}. */
  Script ifShared() {
    return switch (this) {
      case RENEW -> RENEW_SHARED;
      case INSPECT -> INSPECT_SHARED;
      default -> this;
    };
  }

  /** The command that runs this script, by its hash if the server is thought to have it. */
  String[] command(boolean cached, Keys lock, String... args) {
    String[] keys =
        keyCount == 1 ? new String[] {lock.lock()} : Arrays.copyOf(lock.all(), keyCount);
    String[] command = new String[3 + keys.length + args.length];
    command[0] = cached ? "EVALSHA" : "EVAL";
    command[1] = cached ? sha1 : source;
    command[2] = Integer.toString(keys.length);
    System.arraycopy(keys, 0, command, 3, keys.length);
    System.arraycopy(args, 0, command, 3 + keys.length, args.length);
    return command;
  }

  /** A duration as a script's argument. It is rounded up, so that a lock never expires early. */
  static String millis(Duration time) {
    return Long.toString(time.plusNanos(999_999).toMillis());
  }

  private static String withIncludes(String text) {
    return Pattern.compile("-- #include (\\w+)\\.lua")
        .matcher(text)
        .replaceAll(include -> Matcher.quoteReplacement(withIncludes(read(include.group(1)))));
  }

  private static String read(String file) {
    try (InputStream in = Script.class.getResourceAsStream(file + ".lua")) {
      return new String(Objects.requireNonNull(in, file + ".lua").readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String sha1(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-1").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
