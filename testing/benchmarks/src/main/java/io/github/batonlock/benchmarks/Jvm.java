package io.github.batonlock.benchmarks;

import java.lang.management.ManagementFactory;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;

/** What the benchmarks need to know of the JVM that they run in. */
final class Jvm {
  private Jvm() {}

  static long heapInUse() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  static long libraryThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("(baton|lettuce|redisson)-.*"))
        .count();
  }

  /** Empty before JDK 21. By reflection, as this is Java 17 bytecode. */
  static Optional<ThreadFactory> virtualThreads() throws ReflectiveOperationException {
    if (Runtime.version().feature() < 21) {
      return Optional.empty();
    }
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return Optional.of(
        (ThreadFactory)
            Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder));
  }
}
