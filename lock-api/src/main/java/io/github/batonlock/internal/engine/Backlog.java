package io.github.batonlock.internal.engine;

import static java.util.Comparator.comparingLong;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The waiters of a line for which there is no place yet. Each operation takes logarithmic time. */
final class Backlog {
  private static final Comparator<Waiter> BY_ARRIVAL = comparingLong(waiter -> waiter.number);

  private final TreeSet<Waiter> all = new TreeSet<>(BY_ARRIVAL);
  private final Map<Want, TreeSet<Waiter>> byWant = new HashMap<>();

  int size() {
    return all.size();
  }

  void add(Waiter waiter) {
    all.add(waiter);
    byWant.computeIfAbsent(waiter.want, want -> new TreeSet<>(BY_ARRIVAL)).add(waiter);
  }

  /** Returns whether the waiter was here. */
  boolean remove(Waiter waiter) {
    TreeSet<Waiter> alike = byWant.get(waiter.want);
    if (alike != null && alike.remove(waiter) && alike.isEmpty()) {
      byWant.remove(waiter.want);
    }
    return all.remove(waiter);
  }

  Waiter oldest() {
    return all.first();
  }

  Waiter newest() {
    return all.last();
  }

  @Nullable Waiter oldestWanting(Want want) {
    TreeSet<Waiter> alike = byWant.get(want);
    return alike == null ? null : alike.first();
  }

  @Nullable Waiter newestWanting(Want want) {
    TreeSet<Waiter> alike = byWant.get(want);
    return alike == null ? null : alike.last();
  }

  List<Waiter> toList() {
    return List.copyOf(all);
  }
}
