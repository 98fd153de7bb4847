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

  /** Takes an {@link Assignment} whose subject is a provider. */
  public static void main(String[] args) {
    Assignment task = Assignment.parse(args);
    Duration time = Duration.ofMillis(task.quick() ? 500 : 4000);
    Jvm.runAndExit(
        () -> {
          try (LockClient baton = RedisClients.baton(task.subject(), task.directPort())) {
            List<LockClient> client = List.of(baton);
            measure(client, task.subject() + " | platform", Thread::new, time);
            Optional<ThreadFactory> virtual = Jvm.virtualThreads();
            if (virtual.isPresent()) {
              measure(client, task.subject() + " | virtual", virtual.get(), time);
            } else {
              System.out.println(
                  "| " + task.subject() + " | virtual: needs JDK 21 or later | | | | |");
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
