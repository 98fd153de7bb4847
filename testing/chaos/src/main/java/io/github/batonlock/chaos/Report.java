package io.github.batonlock.chaos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.github.batonlock.chaos.History.Hold;
import io.github.batonlock.chaos.History.Write;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Prints a history's counts and the verdict on it. */
final class Report {
  private static final int EXAMPLES = 3;

  private Report() {}

  static void print(History history, Verdict verdict) {
    long accepted = history.writes.stream().filter(Write::accepted).count();
    row("faults", "%s", breakdown(history.faults));
    row(
        "leases",
        "%d, of which %d were exposed to a loss of data",
        history.holds.size(),
        verdict.exposed);
    row("taken by", "%s", breakdown(history.leasesByWay));
    row("gave up", "%s", breakdown(history.gaveUpByWay));
    row(
        "lost",
        "%s",
        breakdown(
            history.holds.values().stream()
                .filter(Hold::wasTold)
                .collect(groupingBy(hold -> hold.reason, TreeMap::new, counting()))));
    row("writes", "%d accepted, %d refused as stale", accepted, history.writes.size() - accepted);
    row(
        "overlaps",
        "%s after a loss of data; the longest %d ms",
        breakdown(verdict.overlaps),
        NANOSECONDS.toMillis(verdict.longestOverlap));
    row(
        "shared",
        "%d leases began beside another; %d were too many after a loss of data",
        verdict.sharedGrants,
        verdict.excusedExcess);
    row(
        "displaced",
        "%d: %d told, %d killed, %d left with no answer from the store, %d left between two masters",
        verdict.displaced,
        verdict.displacedAndTold,
        verdict.displacedAndKilled,
        verdict.leftUnanswered,
        verdict.leftBetweenMasters);
    row(
        "calms",
        "%d; longest without a holder: %s",
        history.calms.size(),
        verdict.longestIdle.entrySet().stream()
            .map(idle -> idle.getKey() + " " + NANOSECONDS.toMillis(idle.getValue()) + " ms")
            .collect(joining(", ")));
    row(
        "crowd",
        "%d turns within %d ms of each calm's start",
        Progress.TURNS_OF_A_CROWD,
        NANOSECONDS.toMillis(verdict.slowestCrowd));
    for (Check check : Check.values()) {
      List<String> found = verdict.violations.getOrDefault(check, List.of());
      row(found.isEmpty() ? "PASS" : "FAIL", "%s", check.promise);
      found.stream().limit(EXAMPLES).forEach(violation -> row("", "- %s", violation));
      if (found.size() > EXAMPLES) {
        row("", "- and %d more", found.size() - EXAMPLES);
      }
    }
  }

  private static String breakdown(Map<String, ? extends Number> counts) {
    return counts.isEmpty()
        ? "0"
        : counts.values().stream().mapToLong(Number::longValue).sum()
            + counts.entrySet().stream()
                .map(count -> count.getKey() + " " + count.getValue())
                .collect(joining(", ", " (", ")"));
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are no dependency.
  private static void row(String label, String format, Object... arguments) {
    System.out.printf("  %-10s %s%n", label, format.formatted(arguments));
  }
}
