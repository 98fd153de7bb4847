package io.github.batonlock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.servers.ChildProcess;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;

/** The JVMs that the benchmarks run in. */
final class Jvm {
  interface Work {
    void run() throws Exception;
  }

  private Jvm() {}

  /** Starts a JVM with a heap of 1 GB and this class path. */
  static ChildProcess launch(Class<?> main, List<String> args) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xms1g", "-Xmx1g", "-cp", System.getProperty("java.class.path")));
    command.add(main.getName());
    command.addAll(args);
    return ChildProcess.start(new ProcessBuilder(command).redirectError(Redirect.INHERIT));
  }

  /** Passes on what a JVM prints until it ends, and throws if its task failed. */
  static void printOutput(ChildProcess jvm, String task) throws InterruptedException {
    jvm.process().inputReader(UTF_8).lines().forEach(System.out::println);
    if (jvm.process().waitFor() != 0) {
      throw new IllegalStateException(task + " failed");
    }
  }

  /** Exits after the work, even if it fails, or the libraries' threads would keep the JVM alive. */
  @SuppressWarnings({"SystemExitOutsideMain", "CatchAndPrintStackTrace"})
  static void runAndExit(Work work) {
    try {
      work.run();
      System.exit(0);
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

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
