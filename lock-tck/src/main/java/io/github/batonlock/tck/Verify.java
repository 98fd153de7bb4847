package io.github.batonlock.tck;

import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Shrinking;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.rules.RuleChecks;
import io.github.batonlock.tck.internal.runner.Arguments;
import io.github.batonlock.tck.internal.runner.RuleScheduler;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.Verdict;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Handler;
import java.util.logging.Logger;

/**
 * Checks a provider from a shell, with no test code.
 *
 * <pre>java -cp CLASSPATH io.github.batonlock.tck.Verify URL [RULE...]</pre>
 *
 * <p>It prints a line for each rule as it goes, which starts with the id and {@code PASS}, {@code
 * FAIL} or {@code N/A}. It uses names of its own and flushes nothing, so the store may be in use.
 * {@code --help} lists the options.
 */
public final class Verify {
  private Verify() {}

  /**
   * Exits with 1 if a rule failed, with 2 if the arguments or the classpath are wrong, and
   * otherwise with 0.
   */
  public static void main(String[] args) throws InterruptedException {
    hideExpectedWarnings();
    // Exit even on success, because a provider may have left threads running.
    System.exit(run(List.of(args), System.out, System.err));
  }

  static int run(List<String> args, PrintStream out, PrintStream err) throws InterruptedException {
    if (args.contains("--help") || args.contains("-h")) {
      out.println(Arguments.USAGE);
      return 0;
    }
    Arguments arguments;
    try {
      arguments = Arguments.parse(args);
    } catch (IllegalArgumentException e) {
      err.println(e.getMessage());
      err.println(Arguments.USAGE);
      return 2;
    }
    if (!jqwikWorks()) {
      err.println(
          "The kit generates its cases with jqwik, which is missing. Put all of lock-tck's runtime"
              + " dependencies on the classpath, jqwik-api and jqwik-engine among them.");
      return 2;
    }
    try {
      arguments.provider().discover();
    } catch (RuntimeException e) {
      String cause = arguments.provider().redact(String.valueOf(e.getMessage()));
      out.println(
          line(
              Rule.L1,
              new Verdict(
                  Verdict.Status.FAIL, cause.replace("Builder.provider()", "--provider=NAME"))));
      out.println("No rule can be checked without the provider.");
      return 1;
    }
    long start = Time.now();
    List<Verdict.Status> results = new ArrayList<>();
    try (RuleScheduler scheduler = new RuleScheduler(arguments.provider(), RuleChecks::check)) {
      scheduler.workAhead(arguments.rules(), arguments.seed());
      for (Rule rule : arguments.rules()) {
        Verdict verdict = scheduler.verdict(rule, arguments.seed());
        results.add(verdict.status());
        out.println(line(rule, verdict));
        out.flush();
      }
    }
    int failed = Collections.frequency(results, Verdict.Status.FAIL);
    out.printf(
        Locale.ROOT,
        "%d passed, %d failed, %d not applicable, in %.1f s%n",
        Collections.frequency(results, Verdict.Status.PASS),
        failed,
        Collections.frequency(results, Verdict.Status.NOT_APPLICABLE),
        (Time.now() - start) / 1e9);
    return failed == 0 ? 0 : 1;
  }

  /** Checked first, or a missing jar would be reported as the provider breaking a rule. */
  private static boolean jqwikWorks() {
    try {
      var unused = Shrinking.smallest(Shrinking.sublistsOf(List.of("step")), steps -> true);
      return true;
    } catch (LinkageError missingJar) {
      return false;
    }
  }

  /**
   * Keeps the log quiet. The kit loses leases and cuts connections on purpose, so messages about
   * its own locks are dropped. It also opens hundreds of stores, so any other message, such as a
   * warning of eviction, is shown only once.
   */
  private static void hideExpectedWarnings() {
    Set<String> shown = ConcurrentHashMap.newKeySet();
    for (Handler handler : Logger.getLogger("").getHandlers()) {
      handler.setFilter(
          entry -> {
            String message = String.valueOf(entry.getMessage());
            return !message.contains(ScenarioRun.TAG_START)
                && shown.add(message.replaceAll("\\d+", ""));
          });
    }
  }

  private static String line(Rule rule, Verdict verdict) {
    return switch (verdict.status()) {
      case PASS -> rule + " PASS " + rule.statement;
      case NOT_APPLICABLE -> rule + " N/A " + verdict.detail();
      case FAIL -> rule + " FAIL " + rule.statement + "\n" + verdict.detail().indent(4);
    };
  }
}
