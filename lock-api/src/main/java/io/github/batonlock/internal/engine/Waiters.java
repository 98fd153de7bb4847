package io.github.batonlock.internal.engine;

import io.github.batonlock.Locks;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The threads of one {@link Locks} that are waiting, by name and in order of arrival. */
final class Waiters {
  // Each set is touched only inside the map's compute methods, which run one at a time for a name.
  private final Map<String, Set<Acquisition>> byName = new ConcurrentHashMap<>();

  void add(String name, Acquisition waiter) {
    byName.compute(
        name,
        (key, waiting) -> {
          Set<Acquisition> all = waiting == null ? new LinkedHashSet<>() : waiting;
          all.add(waiter);
          return all;
        });
  }

  void remove(String name, Acquisition waiter) {
    byName.computeIfPresent(
        name,
        (key, waiting) -> {
          waiting.remove(waiter);
          return waiting.isEmpty() ? null : waiting;
        });
  }

  /** Lets the longest waiter try at once, unless the store's queue decides who is next. */
  void freed(String name) {
    byName.computeIfPresent(
        name,
        (key, waiting) -> {
          waiting.iterator().next().wakeIfPolling();
          return waiting;
        });
  }

  void wakeAll() {
    for (String name : byName.keySet()) {
      byName.computeIfPresent(
          name,
          (key, waiting) -> {
            waiting.forEach(Acquisition::wake);
            return waiting;
          });
    }
  }
}
