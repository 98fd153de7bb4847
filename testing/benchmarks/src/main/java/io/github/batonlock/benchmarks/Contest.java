package io.github.batonlock.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Warms every contender up, then measures them in turn, so that a change in the machine's speed
 * affects all alike.
 */
final class Contest {
  private final Arena arena;
  private final Field field;
  private final Pace pace;
  private final Map<Contender, ContenderJvm> jvms = new EnumMap<>(Contender.class);

  private Contest(Arena arena, Field field, Pace pace) {
    this.arena = arena;
    this.field = field;
    this.pace = pace;
  }

  static Results run(Arena arena, Field field, Pace pace) throws Exception {
    Contest contest = new Contest(arena, field, pace);
    try {
      for (Contender contender : field.contenders()) {
        contest.warmUp(contender);
      }
      return contest.measure();
    } finally {
      contest.jvms.values().forEach(ContenderJvm::close);
    }
  }

  /** Cycles through the workloads until the last two cycles are no faster than the two before. */
  private void warmUp(Contender contender) throws IOException {
    ContenderJvm jvm = new ContenderJvm(contender, arena);
    jvms.put(contender, jvm);
    List<Double> rates = new ArrayList<>();
    do {
      double logSum = 0;
      for (Workload workload : field.warmUp()) {
        logSum += Math.log(jvm.run(workload, pace.warmUp()).perSecond());
      }
      rates.add(Math.exp(logSum / field.warmUp().size()));
    } while (rates.size() < pace.mostCycles()
        && (rates.size() < pace.fewestCycles() || rises(rates)));
    System.err.println(
        "Warmed up " + contender.title + ": " + rates.stream().map(Math::round).toList());
  }

  private static boolean rises(List<Double> rates) {
    int n = rates.size();
    return rates.get(n - 1) + rates.get(n - 2) > 1.03 * (rates.get(n - 3) + rates.get(n - 4));
  }

  private Results measure() throws Exception {
    Results results = new Results(field, arena.describe());
    for (Workload workload : field.workloads()) {
      System.err.println("Measuring " + workload.title);
      for (ContenderJvm jvm : jvms.values()) {
        jvm.run(workload, pace.leadIn());
      }
      for (int round = 0; round < pace.rounds(); round++) {
        for (var jvm : jvms.entrySet()) {
          Score score = jvm.getValue().run(workload, pace.round());
          results.entry(workload, jvm.getKey()).rounds.add(score);
        }
      }
      if (arena instanceof Arena.Counting counting) {
        countRequests(counting, workload, results);
      }
    }
    return results;
  }

  private void countRequests(Arena.Counting counting, Workload workload, Results results)
      throws Exception {
    for (var jvm : jvms.entrySet()) {
      double[] sections = {0};
      long requests =
          counting.requestsDuring(
              () -> sections[0] = jvm.getValue().run(workload, pace.leadIn()).sections());
      results.entry(workload, jvm.getKey()).requestsPerSection = requests / sections[0];
    }
  }
}
