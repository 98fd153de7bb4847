package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.internal.time.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The names whose release a {@link ReleaseListener} wants to hear of. PostgreSQL announces a
 * release only if the name's row is marked as awaited, and the next grant clears that mark.
 *
 * <p>A watch serves one release. A waiter that then loses the race is watched again from the
 * listener's next tick. So a name that changes hands a thousand times a second does not wake every
 * client as often.
 */
final class Watches {
  private static final int MOST_NAMES = 1_000;

  /** A grant may clear the mark without a release before it, as after a lapse. */
  private static final Duration MARK_AGAIN_AFTER = Duration.ofSeconds(1);

  private static final Duration FORGET_AFTER = Duration.ofSeconds(5);

  /**
   * It passes over a locked row, because the thread does not listen while it waits. A mark need not
   * survive a crash, so no row stays locked for a write to the disk.
   */
  private static final String MARK =
      """
      SET LOCAL synchronous_commit = off;
      UPDATE {table} SET awaited = true WHERE sharer = '' AND name IN (
        SELECT name FROM {table} WHERE sharer = '' AND name = ANY (:names) FOR UPDATE SKIP LOCKED)
      RETURNING name, owner IS NULL""";

  private record Watch(Runnable wake, Deadline markAgain, Deadline forget) {}

  private record Marked(String name, boolean mayBeFree) {}

  private final Map<String, Watch> due = new ConcurrentHashMap<>();
  private final Map<String, Watch> marked = new ConcurrentHashMap<>();

  void add(String name, Runnable wake) {
    Watch current = marked.get(name);
    if (current == null ? marked.size() + due.size() < MOST_NAMES : current.markAgain.hasPassed()) {
      due.put(
          name, new Watch(wake, Deadline.after(MARK_AGAIN_AFTER), Deadline.after(FORGET_AFTER)));
    }
  }

  /** Marks the rows of the new watches. The session has to be listening. */
  void mark(Session session) throws SQLException {
    marked.values().removeIf(watch -> watch.forget.hasPassed());
    due.values().removeIf(watch -> watch.forget.hasPassed());
    if (due.isEmpty()) {
      return;
    }
    Map<String, ?> names = Map.of("names", due.keySet().toArray(String[]::new));
    for (Marked row :
        session.query(MARK, names, found -> new Marked(found.getString(1), found.getBoolean(2)))) {
      Watch watch = due.remove(row.name);
      if (watch != null) {
        marked.put(row.name, watch);
        if (row.mayBeFree) { // The release may have come before the mark.
          watch.wake.run();
        }
      }
    }
  }

  void released(String name) {
    Watch watch = marked.remove(name);
    if (watch != null) {
      watch.wake.run();
    }
  }

  void clear() {
    due.clear();
    marked.clear();
  }
}
