package io.github.batonlock.benchmarks;

import static java.util.Locale.ROOT;

import io.github.batonlock.Election;
import io.github.batonlock.Locks;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** How long a name has no leader, from one leader's {@code close()} to the next one's task. */
public final class Succession {
  static final String HEADER =
      """
      | client | round trip, ms | median, ms | worst, ms |
      | --- | ---: | ---: | ---: |\
      """;

  private static final int WARM_UP = 300;

  private Succession() {}

  /** Takes an {@link Assignment} whose subject is a provider. */
  public static void main(String[] args) {
    Assignment task = Assignment.parse(args);
    int changes = task.quick() ? 5 : 100;
    Jvm.runAndExit(
        () -> {
          gaps(task.subject(), task.directPort(), task.quick() ? changes : WARM_UP);
          for (int i = 0; i < BenchmarkServer.ROUND_TRIPS.size(); i++) {
            long[] gaps = gaps(task.subject(), task.ports().get(i), changes);
            System.out.printf(
                ROOT,
                "| %s | %d | %.1f | %.1f |%n",
                task.subject(),
                BenchmarkServer.ROUND_TRIPS.get(i),
                gaps[changes / 2] / 1e6,
                gaps[changes - 1] / 1e6);
          }
        });
  }

  /** In nanoseconds, sorted. */
  private static long[] gaps(String provider, int port, int changes) throws InterruptedException {
    BlockingQueue<Long> starts = new LinkedBlockingQueue<>();
    long[] gaps = new long[changes];
    try (Locks even = RedisClients.open(provider, port);
        Locks odd = RedisClients.open(provider, port)) {
      Election leader = stand(odd, starts);
      starts.take();
      for (int i = 0; i < changes; i++) {
        Election next = stand(i % 2 == 0 ? even : odd, starts);
        Thread.sleep(i < 2 ? 500 : 30); // It joins the queue; the first time, it also subscribes.
        long closedAt = System.nanoTime();
        leader.close();
        gaps[i] = starts.take() - closedAt;
        leader = next;
      }
    }
    Arrays.sort(gaps);
    return gaps;
  }

  private static Election stand(Locks locks, BlockingQueue<Long> starts) {
    return locks
        .lock("leader")
        .lead(
            lease -> {
              starts.add(System.nanoTime());
              Thread.sleep(Long.MAX_VALUE);
            });
  }
}
