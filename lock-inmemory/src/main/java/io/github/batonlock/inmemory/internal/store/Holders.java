package io.github.batonlock.inmemory.internal.store;

import static java.util.Comparator.comparingLong;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The holders of one name: one that is exclusive, or any number that share it. No operation takes
 * more than logarithmic time for each holder that it touches.
 */
final class Holders {
  /** One holder. It has the lock until just before {@code end}. */
  record Hold(String owner, int limit, long fencingToken, long end) {}

  private static final Comparator<Hold> BY_END =
      comparingLong(Hold::end).thenComparingLong(Hold::fencingToken);

  private @Nullable Hold exclusive;

  /** Most names are never shared, so it exists only while it has a holder. */
  private @Nullable Sharers sharers;

  private static final class Sharers {
    final Map<String, Hold> byOwner = new HashMap<>();
    final TreeSet<Hold> byEnd = new TreeSet<>(BY_END);
    final TreeMap<Integer, Integer> countByLimit = new TreeMap<>();
  }

  @Nullable Hold of(String owner) {
    if (sharers != null) {
      return sharers.byOwner.get(owner);
    }
    return exclusive != null && exclusive.owner.equals(owner) ? exclusive : null;
  }

  /** The holder that lapses first, or null if there is none. */
  @Nullable Hold shortest() {
    return sharers == null ? exclusive : sharers.byEnd.first();
  }

  @Nullable Hold longest() {
    return sharers == null ? exclusive : sharers.byEnd.last();
  }

  Collection<Hold> all() {
    if (sharers != null) {
      return sharers.byEnd;
    }
    return exclusive == null ? List.of() : List.of(exclusive);
  }

  /** The sharing rule: with the newcomer, they must be no more than the lowest limit among them. */
  boolean haveRoomFor(int limit) {
    return sharers == null
        ? exclusive == null
        : sharers.byOwner.size() < Math.min(limit, sharers.countByLimit.firstKey());
  }

  /** Whether there are holders, and all their limits are above this one. */
  boolean allowMoreThan(int limit) {
    return sharers != null && sharers.countByLimit.firstKey() > limit;
  }

  /** There must be room for it, and its owner must hold nothing. */
  void add(Hold hold) {
    if (hold.limit == 1) {
      exclusive = hold;
      return;
    }
    if (sharers == null) {
      sharers = new Sharers();
    }
    sharers.byOwner.put(hold.owner, hold);
    sharers.byEnd.add(hold);
    sharers.countByLimit.merge(hold.limit, 1, Integer::sum);
  }

  /** It must be one of the holders. */
  void remove(Hold hold) {
    if (sharers == null || sharers.byOwner.size() == 1) {
      exclusive = null;
      sharers = null;
      return;
    }
    sharers.byOwner.remove(hold.owner);
    sharers.byEnd.remove(hold);
    sharers.countByLimit.computeIfPresent(hold.limit, (limit, n) -> n == 1 ? null : n - 1);
  }

  void dropLapsed(long now) {
    for (Hold first = shortest(); first != null && now >= first.end; first = shortest()) {
      remove(first);
    }
  }
}
