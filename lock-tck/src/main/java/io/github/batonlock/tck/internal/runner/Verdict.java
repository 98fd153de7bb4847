package io.github.batonlock.tck.internal.runner;

/** How a rule came out. The detail is a failure's report, or why the rule does not apply. */
public record Verdict(Status status, String detail) {
  /** An inconclusive check counts as not applicable. */
  public enum Status {
    PASS,
    FAIL,
    NOT_APPLICABLE
  }

  /** Ends a failure's report with the seed that repeats it. */
  Verdict withSeed(long seed) {
    String line = "\nSeed: " + seed + " (to repeat it: -D" + Seeds.PROPERTY + "=" + seed + ")";
    return status == Status.FAIL ? new Verdict(status, detail + line) : this;
  }
}
