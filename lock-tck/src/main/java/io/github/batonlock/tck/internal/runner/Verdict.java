package io.github.batonlock.tck.internal.runner;

/** How a rule came out. The detail is a failure's report, or why the rule does not apply. */
public record Verdict(Status status, String detail) {
  public enum Status {
    PASS,
    FAIL,
    NOT_APPLICABLE
  }
}
