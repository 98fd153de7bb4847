package io.github.batonlock.benchmarks;

import static java.util.Locale.ROOT;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;

/** The cost of a hand-over as the queue on one name grows. */
public final class ManyWaiters {
  static final String HEADER =
      "| client | threads | us per hand-over: 10 waiters | 100 | 1,000 | share at 1,000 |\n"
          + "| --- | --- | ---: | ---: | ---: | ---: |";

  private ManyWaiters() {}

  /** Takes the three ports, the provider, and whether to be quick. */
  public static void main(String[] args) {
    Duration time = Duration.ofMillis(Boolean.parseBoolean(args[4]) ? 500 : 4000);
    BenchmarkServer.runAndExit(
        () -> {
          try (LockClient baton = Contender.baton(args[3], Integer.parseInt(args[0]))) {
            List<LockClient> client = List.of(baton);
            measure(client, args[3] + " | platform", Thread::new, time);
            Optional<ThreadFactory> virtual = Jvm.virtualThreads();
            if (virtual.isPresent()) {
              measure(client, args[3] + " | virtual", virtual.get(), time);
            } else {
              System.out.println("| " + args[3] + " | virtual: needs JDK 21 or later | | | | |");
            }
          }
        });
  }

  private static void measure(
      List<LockClient> client, String label, ThreadFactory threads, Duration time)
      throws Exception {
    Race.run(client, 100, Workload.ONE_NAME.newUse(), time.multipliedBy(3), threads);
    StringBuilder row = new StringBuilder("| " + label);
    double share = 0;
    for (int waiters : new int[] {10, 100, 1000}) {
      Score score = Race.run(client, waiters, Workload.ONE_NAME.newUse(), time, threads);
      row.append(String.format(ROOT, " | %.0f", 1e6 / score.perSecond()));
      share = score.share();
    }
    System.out.printf(ROOT, "%s | %.2f |%n", row, share);
  }
}
