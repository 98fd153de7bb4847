package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Time;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The steps of one play of a scenario, for its report. Thread-safe. */
final class Timeline {

  private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();

  private record Entry(long from, long to, String who, Object what, String remark) {
    boolean repeats(Entry other) {
      return what instanceof Call call
          && other.what instanceof Call earlier
          && call.repeats(earlier);
    }
  }

  void add(Call call, String remark) {
    entries.add(
        new Entry(
            call.sent(),
            call.received(),
            call.client(),
            call,
            remark.isEmpty() ? "" : " [" + remark + "]"));
  }

  void note(String who, String what) {
    long now = Time.now();
    entries.add(new Entry(now, now, who, what, ""));
  }

  /**
   * Returns a line for each step. Where a poll was repeated, only the first and the last are shown.
   */
  List<String> lines() {
    List<Entry> sorted = entries.stream().sorted(Comparator.comparingLong(Entry::from)).toList();
    List<String> lines = new ArrayList<>();
    long start = sorted.isEmpty() ? 0 : sorted.get(0).from;
    int skipped = 0;
    for (int i = 0; i < sorted.size(); i++) {
      Entry entry = sorted.get(i);
      if (i > 0
          && i + 1 < sorted.size()
          && entry.repeats(sorted.get(i - 1))
          && entry.repeats(sorted.get(i + 1))) {
        skipped++;
        continue;
      }
      if (skipped > 0) {
        lines.add(" ".repeat(22) + "(and " + skipped + " more like it)");
        skipped = 0;
      }
      lines.add(
          String.format(
              Locale.ROOT,
              "%9.3f %9.3f   %-9s %s%s",
              (entry.from - start) / 1e6,
              (entry.to - start) / 1e6,
              entry.who,
              entry.what,
              entry.remark));
    }
    return lines;
  }
}
