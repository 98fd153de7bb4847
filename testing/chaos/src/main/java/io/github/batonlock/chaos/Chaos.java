package io.github.batonlock.chaos;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;

/** What {@code scripts/chaos} runs. Exits with 1 on a violation, and with 2 if it could not run. */
final class Chaos {
  private Chaos() {}

  public static void main(String[] args) {
    if (List.of(args).contains("--help") || List.of(args).contains("-h")) {
      System.out.print(Options.USAGE);
      return;
    }
    try {
      System.exit(passes(Options.parse(args)) ? 0 : 1);
    } catch (IllegalArgumentException e) {
      System.err.print(e.getMessage() + "\n\n" + Options.USAGE);
    } catch (IOException | InterruptedException | ExecutionException | RuntimeException e) {
      System.err.println("The run could not be carried out, which says nothing about the lock.");
      e.printStackTrace();
    }
    System.exit(2);
  }

  private static boolean passes(Options options)
      throws IOException, InterruptedException, ExecutionException {
    if (options.check() != null) {
      return check(options.check()).isEmpty();
    }
    Path runs = Files.createDirectories(Path.of(System.getProperty("chaos.runs", "target/runs")));
    Path run = Files.createTempDirectory(runs, "seed" + options.seed() + "-");
    Set<Check> failed = EnumSet.noneOf(Check.class);
    for (Topology topology : options.topologies()) {
      Path folder = run.resolve(topology.toString());
      System.out.printf("%s, seed %d, history in %s%n", topology, options.seed(), folder);
      Run.perform(topology, options, folder);
      failed.addAll(check(folder));
    }
    if (options.broken()) {
      return caughtEveryFlaw(failed);
    }
    System.out.println(failed.isEmpty() ? "Chaos passed." : "Chaos FAILED: " + failed);
    return failed.isEmpty();
  }

  private static Set<Check> check(Path folder) throws IOException {
    History history = History.read(folder);
    Verdict verdict = Checker.check(history);
    Report.print(history, verdict);
    return verdict.violations.keySet();
  }

  private static boolean caughtEveryFlaw(Set<Check> failed) {
    Set<Check> expected = EnumSet.complementOf(EnumSet.of(Check.WHOLE));
    boolean caught = failed.equals(expected);
    System.out.println(
        caught
            ? "The checker caught every flaw of the broken lock, as it should."
            : "Chaos FAILED: the broken lock should fail " + expected + ", and failed " + failed);
    return caught;
  }
}
