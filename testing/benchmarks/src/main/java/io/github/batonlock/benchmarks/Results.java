package io.github.batonlock.benchmarks;

import static java.util.Locale.ROOT;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the contest measured, and its tables in Markdown. */
final class Results {
  static final class Entry {
    final List<Score> rounds = new ArrayList<>();
    double requestsPerSection;
  }

  private record Key(Workload workload, Contender contender) {}

  private final Map<Key, Entry> entries = new HashMap<>();
  final Field field;
  private final double roundTripMicros;
  private final double delayedRoundTripMicros;

  Results(Field field, double roundTripMicros, double delayedRoundTripMicros) {
    this.field = field;
    this.roundTripMicros = roundTripMicros;
    this.delayedRoundTripMicros = delayedRoundTripMicros;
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
    StringBuilder text = new StringBuilder();
    text.append(
        String.format(
            ROOT,
            "Round trip: %.0f us, or %.0f us delayed.%n%n",
            roundTripMicros,
            delayedRoundTripMicros));
    text.append("| workload | Jedis | Lettuce |\n| --- | ---: | ---: |\n");
    for (Workload workload : field.workloads()) {
      text.append(
          String.format(
              ROOT,
              "| %s | %.2f | %.2f |%n",
              workload.title,
              ratio(workload, Contender.BATON_JEDIS),
              ratio(workload, Contender.BATON_LETTUCE)));
    }
    text.append(
        "\n| | sections/s (range) | median wait, ms | p99, ms | worst, ms | share | requests |\n");
    text.append("| --- | ---: | ---: | ---: | ---: | ---: | ---: |\n");
    for (Workload workload : field.workloads()) {
      text.append("| **").append(workload.title).append("** | | | | | | |\n");
      for (Contender contender : field.contenders()) {
        text.append(row(contender.titleIn(workload), entry(workload, contender)));
      }
    }
    return text.toString();
  }

  private double rate(Workload workload, Contender contender) {
    return Score.over(entry(workload, contender).rounds).perSecond();
  }

  private static String row(String title, Entry entry) {
    Score score = Score.over(entry.rounds);
    DoubleSummaryStatistics rates =
        entry.rounds.stream().mapToDouble(Score::perSecond).summaryStatistics();
    return String.format(
        ROOT,
        "| %s | %,.0f (%,.0f to %,.0f) | %.2f | %.2f | %.0f | %.2f | %.2f |%n",
        title,
        score.perSecond(),
        rates.getMin(),
        rates.getMax(),
        score.median(),
        score.p99(),
        score.worst(),
        score.share(),
        entry.requestsPerSection);
  }
}
