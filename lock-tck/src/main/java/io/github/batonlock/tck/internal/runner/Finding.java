package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.tck.internal.model.Rule;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Why a scenario ended without passing. The message is the text that a report shows below the rule.
 */
public final class Finding extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** From the gravest to the least grave. */
  public enum Kind {
    /** No correct store could have done this, however slow the machine. */
    BROKEN,
    /** A correct store might do this once, such as time out, but not again and again. */
    SUSPECT,
    /** A lease ran out before the scenario could use it, so nothing was proved. */
    INCONCLUSIVE,
    NOT_APPLICABLE,
    /** The scenario was stopped, because another has failed the rule or the run was interrupted. */
    CANCELLED
  }

  public final Kind kind;

  /** The part of the scenario that had been played, if the scenario is one that can be shrunk. */
  public transient @Nullable Scenario scenario;

  /** The rules that may be the broken one. If there are none, it is the rule being checked. */
  final transient Set<Rule> suspects = EnumSet.noneOf(Rule.class);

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

  /** The first finding of the gravest kind, if there is any. */
  static Optional<Finding> gravest(List<Optional<Finding>> findings) {
    return findings.stream().flatMap(Optional::stream).min(Comparator.comparing(each -> each.kind));
  }

  /** Adds rules that would explain this finding if they were broken. */
  public Finding suspecting(Collection<Rule> rules) {
    suspects.addAll(rules);
    return this;
  }

  public Finding suspecting(Rule... rules) {
    return suspecting(List.of(rules));
  }

  public String text() {
    return Objects.requireNonNull(getMessage());
  }
}
