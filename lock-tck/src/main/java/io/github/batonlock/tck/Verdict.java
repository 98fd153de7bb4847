package io.github.batonlock.tck;

/** How a rule came out. The detail is a failure's report, or why the rule does not apply. */
record Verdict(Status status, String detail) {
  enum Status {
    PASS,
    FAIL,
    NOT_APPLICABLE
  }
}
