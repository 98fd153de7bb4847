package io.github.batonlock.spring.internal;

import static java.util.stream.Collectors.joining;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.LockGroup;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The locks of one call, each name once, in the order in which a {@link LockGroup} takes them.
 *
 * @param ofEachKey whether they come from a collection, even if that has only one element
 */
public record LockSet(List<DistributedLock> inOrder, boolean ofEachKey) {
  private static final int NAMES_SHOWN = 20;

  public static LockSet of(DistributedLock lock) {
    return new LockSet(List.of(lock), false);
  }

  /** Refuses what a group refuses, however many of the locks the caller holds already. */
  public static LockSet ofEach(List<DistributedLock> locks) {
    var unused = LockGroup.of(locks);
    SortedMap<String, DistributedLock> byName = new TreeMap<>();
    locks.forEach(lock -> byName.put(lock.name(), lock));
    return new LockSet(List.copyOf(byName.values()), true);
  }

  /** The first names, and how many more there are. */
  public String names() {
    int more = inOrder.size() - NAMES_SHOWN;
    return inOrder.stream()
        .limit(NAMES_SHOWN)
        .map(DistributedLock::name)
        .collect(joining(", ", "", more > 0 ? " and " + more + " more" : ""));
  }

  /** The subject of a sentence such as "... was awaited". */
  @Override
  public String toString() {
    return inOrder.size() == 1 ? inOrder.get(0).toString() : "One of the locks " + names();
  }
}
