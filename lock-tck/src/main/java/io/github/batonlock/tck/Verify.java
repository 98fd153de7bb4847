package io.github.batonlock.tck;

import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Shrinking;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.rules.RuleChecks;
import io.github.batonlock.tck.internal.runner.Arguments;
import io.github.batonlock.tck.internal.runner.Diagnosis;
import io.github.batonlock.tck.internal.runner.QuietLog;
import io.github.batonlock.tck.internal.runner.RuleScheduler;
import io.github.batonlock.tck.internal.runner.Tally;
import io.github.batonlock.tck.internal.runner.Verdict;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;

/**
 * Checks a provider from a shell, with no test code.
 *
 * <pre>java -cp CLASSPATH io.github.batonlock.tck.Verify URL [RULE...]</pre>
 *
 * <p>It prints a line for each rule as it goes, which starts with the id and {@code PASS}, {@code
 * FAIL}, {@code N/A}, or {@code BLOCKED} if another rule has to be mended first. It uses names of
 * its own and flushes nothing, so the store may be in use. {@code --help} lists the options.
 */
public final class Verify {
  private Verify() {}

  /**
   * Exits with 1 if a rule failed, with 2 if the arguments or the classpath are wrong, and
   * otherwise with 0.
   */
  public static void main(String[] args) throws InterruptedException {
    var unused = new QuietLog(""); // For as long as this JVM lives.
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
    Tally tally = new Tally();
    BiConsumer<Rule, Verdict> report =
        (rule, verdict) -> {
          tally.add(rule, verdict);
          out.println(line(rule, verdict));
          out.flush();
        };
    try (RuleScheduler scheduler = new RuleScheduler(arguments.provider(), RuleChecks::check)) {
      scheduler.workAhead(arguments.rules(), arguments.seed());
      Diagnosis diagnosis = new Diagnosis(scheduler);
      for (Rule rule : arguments.rules()) {
        report.accept(rule, diagnosis.verdict(rule, arguments.seed()));
      }
      diagnosis.unreported().forEach(report);
    }
    out.printf(Locale.ROOT, "%s, in %.1f s%n", tally.counts(), (Time.now() - start) / 1e9);
    return tally.hasFailures() ? 1 : 0;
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

  private static String line(Rule rule, Verdict verdict) {
    return switch (verdict.status()) {
      case PASS -> rule + " PASS " + rule.statement;
      case NOT_APPLICABLE -> rule + " N/A " + verdict.detail();
      case BLOCKED -> rule + " BLOCKED " + verdict.detail();
      case UNDECIDED -> rule + " FAIL No verdict was reached.\n" + verdict.detail().indent(4);
      case FAIL -> rule + " FAIL " + rule.statement + "\n" + verdict.detail().indent(4);
    };
  }
}
