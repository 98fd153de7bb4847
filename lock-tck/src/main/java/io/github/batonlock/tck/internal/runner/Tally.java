package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.tck.internal.model.Rule;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The verdicts of a run, for its summary. */
public final class Tally {
  private final Map<Rule, Verdict> verdicts = new EnumMap<>(Rule.class);

  public void add(Rule rule, Verdict verdict) {
    verdicts.put(rule, verdict);
  }

  public boolean hasFailures() {
    return count(Verdict::failsTheRun) > 0;
  }

  public boolean hasFailed(Rule rule) {
    Verdict verdict = verdicts.get(rule);
    return verdict != null && verdict.failsTheRun();
  }

  /** Such as "30 passed, 1 failed, 9 not applicable, 3 blocked". */
  public String counts() {
    long blocked = count(verdict -> verdict.status() == Verdict.Status.BLOCKED);
    return count(verdict -> verdict.status() == Verdict.Status.PASS)
        + " passed, "
        + count(Verdict::failsTheRun)
        + " failed, "
        + count(verdict -> verdict.status() == Verdict.Status.NOT_APPLICABLE)
        + " not applicable"
        + (blocked == 0 ? "" : ", " + blocked + " blocked");
  }

  /** A line for each reason why rules were skipped, with their ids. */
  public List<String> skips() {
    Map<String, String> idsByReason = new LinkedHashMap<>();
    verdicts.forEach(
        (rule, verdict) -> {
          if (verdict.status() != Verdict.Status.PASS && !verdict.failsTheRun()) {
            idsByReason.merge(verdict.detail(), rule.name(), (ids, id) -> ids + " " + id);
          }
        });
    return idsByReason.entrySet().stream()
        .map(each -> each.getValue() + ": " + each.getKey())
        .toList();
  }

  private long count(Predicate<Verdict> which) {
    return verdicts.values().stream().filter(which).count();
  }
}
