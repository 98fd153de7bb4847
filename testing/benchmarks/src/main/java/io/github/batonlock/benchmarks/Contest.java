package io.github.batonlock.benchmarks;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Warms every contender up, then measures them in turn, so that a change in the machine's speed
 * affects all alike.
 */
final class Contest {
  private static final int ROUNDS = 3;
  private static final int MOST_WARM_UP_CYCLES = 16;

  /**
   * About 100 s. On two cores the clients that use Netty keep getting faster for that long, with
   * plateaus on the way.
   */
  private static final int FEWEST_WARM_UP_CYCLES = 8;

  private final BenchmarkServer server;
  private final Field field;
  private final boolean quick;
  private final Map<Contender, ContenderJvm> jvms = new EnumMap<>(Contender.class);

  private Contest(BenchmarkServer server, Field field, boolean quick) {
    this.server = server;
    this.field = field;
    this.quick = quick;
  }

  static Results run(BenchmarkServer server, Field field, boolean quick) throws Exception {
    Contest contest = new Contest(server, field, quick);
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
    ContenderJvm jvm = new ContenderJvm(contender, server);
    jvms.put(contender, jvm);
    List<Double> rates = new ArrayList<>();
    do {
      double logSum = 0;
      for (Workload workload : field.warmUp()) {
        logSum += Math.log(jvm.run(workload, Duration.ofMillis(quick ? 200 : 2000)).perSecond());
      }
      rates.add(Math.exp(logSum / field.warmUp().size()));
    } while (!quick
        && rates.size() < MOST_WARM_UP_CYCLES
        && (rates.size() < FEWEST_WARM_UP_CYCLES || rises(rates)));
    System.err.println(
        "Warmed up " + contender.title + ": " + rates.stream().map(Math::round).toList());
  }

  private static boolean rises(List<Double> rates) {
    int n = rates.size();
    return rates.get(n - 1) + rates.get(n - 2) > 1.03 * (rates.get(n - 3) + rates.get(n - 4));
  }

  private Results measure() throws Exception {
    Results results = new Results(field, server.roundTrip(false), server.roundTrip(true));
    for (Workload workload : field.workloads()) {
      System.err.println("Measuring " + workload.title);
      for (ContenderJvm jvm : jvms.values()) {
        // Not counted: the workload's new clients open their connections.
        jvm.run(workload, Duration.ofMillis(quick ? 200 : 1000));
      }
      for (int round = 0; round < (quick ? 1 : ROUNDS); round++) {
        for (var jvm : jvms.entrySet()) {
          Score score = jvm.getValue().run(workload, Duration.ofMillis(quick ? 300 : 4000));
          results.entry(workload, jvm.getKey()).rounds.add(score);
        }
      }
      for (var jvm : jvms.entrySet()) {
        double[] sections = {0};
        Duration time = Duration.ofMillis(quick ? 200 : 800);
        long requests =
            server.requestsDuring(
                () -> sections[0] = jvm.getValue().run(workload, time).sections());
        results.entry(workload, jvm.getKey()).requestsPerSection = requests / sections[0];
      }
    }
    return results;
  }
}
