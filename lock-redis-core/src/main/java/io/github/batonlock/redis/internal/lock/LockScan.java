package io.github.batonlock.redis.internal.lock;

import static io.github.batonlock.redis.internal.lock.Inspector.FIRST_CURSOR;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One search for held locks, by {@code SCAN} on each master in turn.
 *
 * <p>No step keeps Redis busy for long. It has a connection of its own, so that no lock call waits
 * behind it, and none fails if a proxy hangs up on {@code SCAN}.
 */
final class LockScan {
  private static final String KEYS_PER_STEP = "1000";
  private static final int SCRIPTS_PER_PIPELINE = 50;

  /**
   * The end of a {@code GETRANGE} is inclusive, so this reads one byte more than any owner id has.
   */
  private static final String PAST_AN_OWNER_ID = "255";

  private final Router router;
  private final Inspector inspector;
  private final RedisOptions options;
  private final String pattern;
  private final int limit;
  private final Map<String, LockStatus> found = new HashMap<>(); // A scan may give a key twice.

  LockScan(Router router, Inspector inspector, RedisOptions options, String prefix, int limit) {
    this.router = router;
    this.inspector = inspector;
    this.options = options;
    this.pattern = (options.prefix() + prefix).replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
    this.limit = limit;
  }

  List<LockStatus> run() {
    for (Endpoint master : router.allMasters(deadline())) {
      ReconnectingConnection connection = router.connectionApart(master);
      try {
        scan(connection);
      } catch (IOException e) {
        throw Failures.of(master, e);
      } finally {
        connection.close();
      }
    }
    return found.values().stream().limit(limit).toList();
  }

  private void scan(ReconnectingConnection master) throws IOException {
    for (String cursor = FIRST_CURSOR; found.size() < limit; ) {
      String[] scan = {"SCAN", cursor, "MATCH", pattern, "COUNT", KEYS_PER_STEP};
      List<?> step = master.exchange(List.<String[]>of(scan), deadline()).list(0);
      List<Keys> locks =
          ((List<?>) step.get(1))
              .stream()
                  .map(key -> ((String) key).substring(options.prefix().length()))
                  .filter(Limits::isName) // No helper key is.
                  .map(name -> Keys.of(options.prefix(), name))
                  .toList();
      addHeld(master, options.prefix().isEmpty() ? takenByBaton(master, locks) : locks);
      cursor = (String) step.get(0);
      if (cursor.equals(FIRST_CURSOR)) {
        return;
      }
    }
  }

  /** Only the start of each value is read, because data can be large. */
  private List<Keys> takenByBaton(ReconnectingConnection master, List<Keys> keys)
      throws IOException {
    if (keys.isEmpty()) {
      return keys;
    }
    List<String[]> reads =
        keys.stream()
            .map(key -> new String[] {"GETRANGE", key.lock(), "0", PAST_AN_OWNER_ID})
            .toList();
    List<Object> values = master.exchange(reads, deadline()).all();
    List<Keys> taken = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      Object value = values.get(i);
      if (value instanceof ErrorReply error && (error.is("MOVED") || error.is("ASK"))) {
        value = inspector.holder(keys.get(i)).map(Holder::owner).orElse("");
      } else if (value instanceof ErrorReply error && !isAboutOtherData(error)) {
        throw error;
      }
      if (value instanceof String text && !Keys.mayBeData(options.prefix(), text)) {
        taken.add(keys.get(i));
      }
    }
    return taken;
  }

  /** A key of another type, or one that this user may not read, is no lock of this store's. */
  private static boolean isAboutOtherData(ErrorReply error) {
    return error.is("WRONGTYPE") || (error.is("NOPERM") && error.getMessage().contains("access"));
  }

  /** Data that only looks like an owner id is unlikely to have an expiry too. */
  private boolean isLock(LockStatus status) {
    return status.holders().stream()
        .anyMatch(holder -> !options.prefix().isEmpty() || holder.remaining().isPresent());
  }

  private void addHeld(ReconnectingConnection master, List<Keys> locks) throws IOException {
    for (int from = 0; from < locks.size() && found.size() < limit; from += SCRIPTS_PER_PIPELINE) {
      List<Keys> some = locks.subList(from, Math.min(from + SCRIPTS_PER_PIPELINE, locks.size()));
      // The first goes in full, so that the server has the script for the rest.
      List<String[]> scripts =
          IntStream.range(0, some.size())
              .mapToObj(i -> Script.STATUS.command(i > 0, some.get(i), FIRST_CURSOR))
              .toList();
      Replies replies = master.exchange(scripts, deadline());
      for (int i = 0; i < some.size(); i++) {
        // After an error, the router follows the redirect or throws.
        LockStatus status =
            replies.all().get(i) instanceof List<?> page
                ? inspector.status(some.get(i), page)
                : inspector.status(some.get(i));
        if (isLock(status)) {
          found.put(status.name(), status);
        }
      }
    }
  }

  private Deadline deadline() {
    return Deadline.after(options.timeout());
  }
}
