package io.github.batonlock.benchmarks;

import static java.util.Locale.ROOT;

import com.sun.management.OperatingSystemMXBean;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.ForkJoinPool;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** One client holds many 30 s leases for three leases' time, at the delayed round trip. */
public final class ManyLeases {
  static final String HEADER =
      "| client | leases | lost | heap each, bytes | threads | CPU while held, s |\n"
          + "| --- | ---: | ---: | ---: | ---: | ---: |";

  private ManyLeases() {}

  /** Takes an {@link Assignment} whose subject is a provider. */
  public static void main(String[] args) {
    Assignment task = Assignment.parse(args);
    Jvm.runAndExit(
        () -> {
          // The larger first, so that it and not the smaller pays for the compiler.
          for (int count : task.quick() ? new int[] {1000} : new int[] {100_000, 10_000}) {
            try (Locks locks = RedisClients.open(task.subject(), task.delayedPort())) {
              hold(locks, task.subject(), count, task.quick());
            }
          }
        });
  }

  static void hold(Locks locks, String provider, int count, boolean quick) throws Exception {
    Lease[] leases = new Lease[count];
    long heapBefore = Jvm.heapInUse();
    inParallel(count, i -> leases[i] = locks.lock(provider + "-" + i).tryAcquire().orElseThrow());
    OperatingSystemMXBean process =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long cpuBefore = process.getProcessCpuTime();
    long threads = 0;
    for (int i = 0; i < (quick ? 1 : 90); i++) {
      Thread.sleep(1000);
      threads = Math.max(threads, Jvm.libraryThreads());
    }
    double cpu = (process.getProcessCpuTime() - cpuBefore) / 1e9;
    long heapEach = (Jvm.heapInUse() - heapBefore) / count;
    inParallel(count, i -> leases[i].release());
    // A second release sends nothing, and repeats the answer of the first.
    long lost = Arrays.stream(leases).filter(lease -> !lease.release()).count();
    System.out.printf(
        ROOT,
        "| %s | %,d | %d | %d | %d | %.1f |%n",
        provider,
        count,
        lost,
        heapEach,
        threads,
        cpu);
  }

  private static void inParallel(int count, IntConsumer step) throws Exception {
    ForkJoinPool pool = new ForkJoinPool(32);
    pool.submit(() -> IntStream.range(0, count).parallel().forEach(step)).get();
    pool.shutdown();
  }
}
