package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.tck.internal.model.Rule;
import java.util.Set;

/**
 * How a rule came out.
 *
 * @param detail a failure's report, or why the rule was not decided
 * @param suspects for a failure, the rules that may be the broken one
 */
public record Verdict(Status status, String detail, Set<Rule> suspects) {
  /** {@link #FAIL} and {@link #UNDECIDED} fail the run. */
  public enum Status {
    PASS,
    FAIL,
    /** Every try at a scenario was too slow to prove anything. */
    UNDECIDED,
    /** The check ran into a fault that another rule reports. */
    BLOCKED,
    NOT_APPLICABLE
  }

  public Verdict(Status status, String detail) {
    this(status, detail, Set.of());
  }

  public boolean failsTheRun() {
    return status == Status.FAIL || status == Status.UNDECIDED;
  }

  /** Ends a failure's report with the seed that repeats it. */
  Verdict withSeed(long seed) {
    String line = "\nSeed: " + seed + " (to repeat it: -D" + Seeds.PROPERTY + "=" + seed + ")";
    return status == Status.FAIL ? new Verdict(status, detail + line, suspects) : this;
  }
}
