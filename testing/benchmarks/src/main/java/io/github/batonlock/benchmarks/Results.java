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
  private final double roundTripMicros;
  private final double delayedRoundTripMicros;

  Results(double roundTripMicros, double delayedRoundTripMicros) {
    this.roundTripMicros = roundTripMicros;
    this.delayedRoundTripMicros = delayedRoundTripMicros;
  }

  Entry entry(Workload workload, Contender contender) {
    return entries.computeIfAbsent(new Key(workload, contender), key -> new Entry());
  }

  /** Throughput relative to the faster of Redisson's plain lock and Spring Integration. */
  double ratio(Workload workload, Contender contender) {
    return rate(workload, contender)
        / Math.max(rate(workload, Contender.REDISSON), rate(workload, Contender.SPRING));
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
    for (Workload workload : Workload.values()) {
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
    for (Workload workload : Workload.values()) {
      text.append("| **").append(workload.title).append("** | | | | | | |\n");
      for (Contender contender : Contender.values()) {
        text.append(row(contender, entry(workload, contender)));
      }
    }
    return text.toString();
  }

  private double rate(Workload workload, Contender contender) {
    return Score.over(entry(workload, contender).rounds).perSecond();
  }

  private static String row(Contender contender, Entry entry) {
    Score score = Score.over(entry.rounds);
    DoubleSummaryStatistics rates =
        entry.rounds.stream().mapToDouble(Score::perSecond).summaryStatistics();
    return String.format(
        ROOT,
        "| %s | %,.0f (%,.0f to %,.0f) | %.2f | %.2f | %.0f | %.2f | %.2f |%n",
        contender.title,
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
