package io.github.batonlock.benchmarks;

import io.github.batonlock.servers.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs the chosen benchmarks, printing Markdown tables to the output and progress to the errors.
 */
public final class Benchmarks {
  private static final List<String> PARTS =
      List.of(
          "contest",
          "sharing",
          "leader",
          "overload",
          "crowds",
          "leases",
          "waiters",
          "sql",
          "engine");
  private static final List<String> PROVIDERS = List.of("jedis", "lettuce");
  private static final List<String> BATON_AND_REDISSON =
      List.of("BATON_JEDIS", "BATON_LETTUCE", "REDISSON", "REDISSON_FAIR");

  private Benchmarks() {}

  /** Takes the names of parts, and {@code --quick} for a run too short to mean anything. */
  public static void main(String[] args) {
    List<String> parts = new ArrayList<>();
    for (String arg : args) {
      parts.add(arg.strip().toLowerCase(Locale.ROOT));
    }
    boolean quick = parts.removeIf("--quick"::equals);
    if (!PARTS.containsAll(parts)) {
      System.err.println("Usage: scripts/bench [--quick] " + PARTS);
      System.exit(2);
    }
    Pace pace = quick ? Pace.QUICK : Pace.REDIS;
    Jvm.runAndExit(
        () -> {
          try (BenchmarkServer server = new BenchmarkServer()) {
            System.out.printf(
                "JDK %s, Redis %s, %d cores%n",
                Runtime.version(),
                server.redis.info("redis_version"),
                Runtime.getRuntime().availableProcessors());
            for (String part : parts.isEmpty() ? PARTS : parts) {
              System.out.println();
              switch (part) {
                case "contest" -> contest(server, pace);
                case "sharing" ->
                    System.out.print(Contest.run(server, Field.sharing(), pace).tables());
                case "leader" ->
                    table(server, Succession.class, Succession.HEADER, PROVIDERS, quick);
                case "overload" ->
                    table(server, Overload.class, Overload.HEADER, BATON_AND_REDISSON, quick);
                case "crowds" ->
                    table(server, Crowds.class, Crowds.HEADER, BATON_AND_REDISSON, quick);
                case "leases" ->
                    table(server, ManyLeases.class, ManyLeases.HEADER, PROVIDERS, quick);
                case "waiters" ->
                    table(server, ManyWaiters.class, ManyWaiters.HEADER, PROVIDERS, quick);
                case "sql" -> SqlBenchmarks.run(quick);
                default -> engine(quick);
              }
            }
          }
        });
  }

  private static void contest(BenchmarkServer server, Pace pace) throws Exception {
    Results results = Contest.run(server, Field.exclusive(), pace);
    System.out.print(results.tables());
    Path chart =
        Files.writeString(
            Path.of("testing", "benchmarks", "target", "throughput.svg"), Chart.of(results));
    System.err.println("The chart is in " + chart);
  }

  /** Runs the program in a JVM of its own for each subject. */
  private static void table(
      BenchmarkServer server, Class<?> main, String header, List<String> subjects, boolean quick)
      throws Exception {
    System.out.println(header);
    for (String subject : subjects) {
      Assignment assignment = new Assignment(subject, quick, server.ports());
      try (ChildProcess jvm = Jvm.launch(main, assignment.arguments())) {
        Jvm.printOutput(jvm, main.getSimpleName() + " on " + subject);
      }
    }
  }

  private static void engine(boolean quick) throws RunnerException {
    TimeValue iteration = TimeValue.milliseconds(quick ? 50 : 1000);
    OptionsBuilder options = new OptionsBuilder();
    options.include(EngineCost.class.getName()).forks(quick ? 1 : 2).verbosity(VerboseMode.SILENT);
    options.warmupIterations(4).warmupTime(iteration).shouldFailOnError(true);
    options.measurementIterations(5).measurementTime(iteration);
    System.out.println("| call, with its release | ns | error (99.9%) |\n| --- | ---: | ---: |");
    for (var run : new Runner(options.build()).run()) {
      var result = run.getPrimaryResult();
      System.out.printf(
          Locale.ROOT,
          "| %s | %.0f | %.0f |%n",
          result.getLabel(),
          result.getScore(),
          result.getScoreError());
    }
  }
}
