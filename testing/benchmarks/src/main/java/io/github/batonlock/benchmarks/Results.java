package io.github.batonlock.benchmarks;

import static java.util.Locale.ROOT;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** What the contest measured, and its tables in Markdown. */
final class Results {
  static final class Entry {
    final List<Score> rounds = new ArrayList<>();
    double requestsPerSection;
  }

  private record Key(Workload workload, Contender contender) {}

  private final Map<Key, Entry> entries = new HashMap<>();
  final Field field;
  private final String arena;

  Results(Field field, String arena) {
    this.field = field;
    this.arena = arena;
  }

  Entry entry(Workload workload, Contender contender) {
    return entries.computeIfAbsent(new Key(workload, contender), key -> new Entry());
  }

  /** Throughput relative to the fastest of the field's peers. */
  double ratio(Workload workload, Contender contender) {
    return rate(workload, contender)
        / field.peers().stream().mapToDouble(peer -> rate(workload, peer)).max().orElseThrow();
  }

  String tables() {
    return arena + "\n\n" + ratios() + "\n" + details();
  }

  private String ratios() {
    List<Contender> ours =
        field.contenders().stream().filter(Contender::hasBatonsRequests).toList();
    StringBuilder text = new StringBuilder("| workload |");
    ours.forEach(baton -> text.append(' ').append(baton.title).append(" |"));
    text.append("\n| --- |").append(" ---: |".repeat(ours.size())).append('\n');
    for (Workload workload : field.workloads()) {
      text.append("| ").append(workload.title).append(" |");
      ours.forEach(baton -> text.append(String.format(ROOT, " %.2f |", ratio(workload, baton))));
      text.append('\n');
    }
    return text.toString();
  }

  private String details() {
    boolean skips = field.workloads().stream().anyMatch(load -> load.kind == Use.Kind.RUN_OR_SKIP);
    Map<String, Function<Entry, String>> columns = new LinkedHashMap<>();
    columns.put((skips ? "calls" : "sections") + "/s (range)", Results::rates);
    columns.put("median wait, ms", figure("%.2f", Score::median));
    columns.put("p99, ms", figure("%.2f", Score::p99));
    columns.put("worst, ms", figure("%.0f", Score::worst));
    columns.put("share", figure("%.2f", Score::share));
    if (skips) {
      columns.put("skipped", figure("%.0f%%", score -> 100 * score.skipped()));
    }
    if (entries.values().stream().anyMatch(entry -> entry.requestsPerSection > 0)) {
      columns.put("requests", entry -> String.format(ROOT, "%.2f", entry.requestsPerSection));
    }

    StringBuilder text = new StringBuilder("| | " + String.join(" | ", columns.keySet()) + " |\n");
    text.append("| --- |").append(" ---: |".repeat(columns.size())).append('\n');
    for (Workload workload : field.workloads()) {
      text.append("| **" + workload.title + "** |" + " |".repeat(columns.size()) + "\n");
      for (Contender contender : field.contenders()) {
        Entry entry = entry(workload, contender);
        text.append("| ").append(contender.titleIn(workload));
        columns.values().forEach(column -> text.append(" | ").append(column.apply(entry)));
        text.append(" |\n");
      }
    }
    return text.toString();
  }

  private double rate(Workload workload, Contender contender) {
    return Score.over(entry(workload, contender).rounds).perSecond();
  }

  private static Function<Entry, String> figure(String format, ToDoubleFunction<Score> figure) {
    return entry -> String.format(ROOT, format, figure.applyAsDouble(Score.over(entry.rounds)));
  }

  private static String rates(Entry entry) {
    DoubleSummaryStatistics rates =
        entry.rounds.stream().mapToDouble(Score::perSecond).summaryStatistics();
    return String.format(
        ROOT,
        "%,.0f (%,.0f to %,.0f)",
        Score.over(entry.rounds).perSecond(),
        rates.getMin(),
        rates.getMax());
  }
}
