package io.github.batonlock.tck.internal.runner;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Why a trial ended without passing. The message is the part of a report below the rule. */
public final class Finding extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public enum Kind {
    /** No correct store could have done this, however slow the machine. */
    BROKEN,
    /** A correct store might do this on a bad day, such as time out, but not again and again. */
    SUSPECT,
    /** A lease ran out before the trial could use it. */
    INCONCLUSIVE,
    NOT_APPLICABLE,
    /** Another trial has already decided the rule. */
    CANCELLED
  }

  public final Kind kind;

  /** What was played, once {@link RuleRun} knows. */
  public transient @Nullable Scenario scenario;

  Finding(Kind kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  public static Finding notApplicable(String reason) {
    return new Finding(Kind.NOT_APPLICABLE, reason);
  }

  public static Finding inconclusive(String reason) {
    return new Finding(Kind.INCONCLUSIVE, reason);
  }

  static Finding cancelled() {
    return new Finding(Kind.CANCELLED, "The check was stopped.");
  }

  public String text() {
    return Objects.requireNonNull(getMessage());
  }
}
