package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.tck.internal.model.Rule;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Traces each failure to the rule that is broken. Every answer is checked against the whole
 * contract, so one mistake, such as a token that restarts, shows in the checks of many rules. Only
 * the rule that is about that mistake should fail.
 *
 * <p>A failure comes with its suspects. Their own checks are run, and of those that fail, the one
 * with the fewest suspects of its own is the culprit, because its scenario needed the least to go
 * wrong. A failure that no suspect shares stays with its rule.
 */
public final class Diagnosis {
  /**
   * Decides between rules that are equally suspect. A rule about a special case comes first: if the
   * general one were broken, a plainer scenario would have failed, with fewer suspects.
   */
  private static final List<Rule> SPECIAL_FIRST =
      List.of(
          Rule.S6, Rule.S3, Rule.P5, Rule.P4, Rule.S10, Rule.S4, Rule.S2, Rule.S8, Rule.H4, Rule.H3,
          Rule.H2, Rule.S5);

  private final RuleScheduler scheduler;
  private final Map<Rule, Verdict> checked = new EnumMap<>(Rule.class);
  private final Map<Rule, Verdict> culprits = new EnumMap<>(Rule.class);
  private final Set<Rule> reported = EnumSet.noneOf(Rule.class);

  public Diagnosis(RuleScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Checks the rule. If it fails for another rule's fault, it is blocked. */
  public Verdict verdict(Rule rule, long seed) throws InterruptedException {
    Verdict verdict = scheduler.verdict(rule, seed);
    checked.put(rule, verdict);
    if (verdict.status() != Verdict.Status.FAIL) {
      return verdict;
    }
    Rule culprit = culpritOf(rule, seed);
    if (culprit == rule) {
      reported.add(rule);
      return verdict;
    }
    culprits.put(culprit, checked(culprit, seed));
    return new Verdict(
        Verdict.Status.BLOCKED, "mend " + culprit + " first, whose fault this check ran into");
  }

  /**
   * The failures of rules that blocked another, but were not asked for. The caller must report
   * them, or a run of only the blocked rule would pass.
   */
  public Map<Rule, Verdict> unreported() {
    Map<Rule, Verdict> left = new EnumMap<>(culprits);
    left.keySet().removeAll(reported);
    return left;
  }

  private Rule culpritOf(Rule rule, long seed) throws InterruptedException {
    Rule likeliest = likeliestSuspect(rule, seed);
    // A suspect's own check may have run into the same fault, before it came to its subject.
    for (Rule suspect : new TreeSet<>(checked(rule, seed).suspects())) {
      if (likeliest == null) {
        likeliest = likeliestSuspect(suspect, seed);
      }
    }
    // The recursion ends: the likeliest is among its own suspects, so each further step is to a
    // likelier one.
    return likeliest == null || likeliest == rule ? rule : culpritOf(likeliest, seed);
  }

  /** Only a suspect counts whose own check fails in a way that may be its fault. */
  private @Nullable Rule likeliestSuspect(Rule rule, long seed) throws InterruptedException {
    Map<Rule, Integer> candidates = new EnumMap<>(Rule.class);
    for (Rule suspect : checked(rule, seed).suspects()) {
      Set<Rule> itsOwn = checked(suspect, seed).suspects();
      if (itsOwn.contains(suspect)) {
        candidates.put(suspect, itsOwn.size());
      }
    }
    return candidates.keySet().stream()
        .min(
            Comparator.<Rule, Integer>comparing(candidates::get)
                .thenComparing(Diagnosis::rank)
                .thenComparing(Comparator.naturalOrder()))
        .orElse(null);
  }

  private Verdict checked(Rule rule, long seed) throws InterruptedException {
    Verdict verdict = checked.get(rule);
    if (verdict == null) {
      verdict = scheduler.verdict(rule, seed);
      checked.put(rule, verdict);
    }
    return verdict;
  }

  private static int rank(Rule rule) {
    return SPECIAL_FIRST.contains(rule) ? SPECIAL_FIRST.indexOf(rule) : SPECIAL_FIRST.size();
  }
}
