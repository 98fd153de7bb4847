package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.awaitOrGiveUp;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.management.JMException;
import javax.management.ObjectName;

/** What a {@link ChildJvm} runs. The URL and the provider come from its environment. */
final class ChildPrograms {
  private ChildPrograms() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "hold" -> hold(Duration.parse(args[1]), Duration.parse(args[2]));
      case "wait" -> waitOnThreads(Integer.parseInt(args[1]));
      case "use-names" -> useNames(Integer.parseInt(args[1]));
      case "open-and-close" -> openAndClose(Integer.parseInt(args[1]));
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  /** Answers with its token, pauses, and then answers whether it is valid and could release. */
  private static void hold(Duration length, Duration atLeast) throws Exception {
    try (Locks locks = Locks.open()) {
      DistributedLock lock = locks.lock("job").withLease(length).holdAtLeast(atLeast);
      Lease lease = lock.acquire(PATIENCE);
      answer(lease.fencingToken());
      pause();
      answer("valid " + lease.isValid() + ", released " + lease.release());
    }
  }

  private static void waitOnThreads(int threads) {
    DistributedLock lock = Locks.open().lock("job");
    answer("open");
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    for (int i = 0; i < threads; i++) {
      var unused = pool.submit(() -> lock.acquire());
    }
  }

  /** Answers with the growth of the live heap, in bytes, over the second half of the names. */
  private static void useNames(int count) throws Exception {
    try (Locks locks = Locks.open()) {
      liveBytes(); // The first measurement loads classes, which must not count as growth.
      useEachOnce(locks, "early", count / 2);
      long before = liveBytes();
      useEachOnce(locks, "late", count / 2);
      answer(liveBytes() - before);
    }
  }

  private static void useEachOnce(Locks locks, String stem, int count) throws Exception {
    int threads = 2;
    List<Callable<Void>> shares = new ArrayList<>();
    for (int t = 0; t < threads; t++) {
      int first = t;
      shares.add(
          () -> {
            for (int i = first; i < count; i += threads) {
              locks.lock(stem + i).acquire(PATIENCE).close();
            }
            return null;
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    for (Future<Void> share : pool.invokeAll(shares)) {
      share.get();
    }
    pool.shutdown();
  }

  /**
   * The size of all reachable objects, from the JVM's class histogram. The heap's "used" figure
   * will not do, because a full collection may leave megabytes of garbage in place.
   */
  private static long liveBytes() throws JMException {
    Object histogram =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()});
    // It ends with "Total <objects> <bytes>".
    String text = histogram.toString().strip();
    return Long.parseLong(text.substring(text.lastIndexOf(' ') + 1));
  }

  /** Answers with the threads that are left, and pauses so that connections can be counted. */
  private static void openAndClose(int times) throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    for (int i = 0; i < times; i++) {
      try (Locks locks = Locks.open();
          Lease lease = locks.lock("job").acquire(PATIENCE)) {
        if (i % 50 == 0) {
          locks.lock("job").tryAcquire(Duration.ofMillis(50)); // A wait subscribes.
        }
      }
    }
    awaitOrGiveUp(PATIENCE, () -> threadsBeyond(before).isEmpty());
    answer(threadsBeyond(before));
    pause();
  }

  private static List<String> threadsBeyond(Set<Thread> known) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !known.contains(thread))
        .map(Thread::getName)
        .toList();
  }

  private static void answer(Object answer) {
    System.out.println(ChildJvm.ANSWER + answer);
  }

  private static void pause() throws IOException {
    if (System.in.read() < 0) {
      throw new IOException("The test has gone.");
    }
  }
}
