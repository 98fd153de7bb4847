package io.github.batonlock.internal.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rules of one call that wants several locks. {@link BlockingGroupWait} and {@link
 * FutureGroupWait} drive it.
 *
 * <p>The call goes in <em>rounds</em>. A round takes the locks in order, each by an ordinary wait
 * for the time that is left. It ends when it has them all, or when one is busy, fails or is lost.
 */
public final class Group {
  /** One lock of the group. */
  public record Member(String name, Terms terms) {}

  /**
   * Either all the leases, in order, or none and the name that was busy, with its {@linkplain
   * Answer holder}.
   */
  public record Outcome(
      List<Holding> holdings, @Nullable String busyName, @Nullable String holder) {}

  final List<Member> members;

  private final long endsAt;
  private final Waiting with;
  private boolean lastRound;

  /** Refuses, before any I/O, a group that the store could only grant in part. */
  Group(List<Member> members, long wait, Waiting with) {
    members.forEach(member -> with.store().checkCanGrant(member.name, member.terms));
    this.members = members;
    this.endsAt = with.scheduler().now() + wait;
    this.with = with;
  }

  static Outcome all(List<Holding> holdings) {
    return new Outcome(holdings, null, null);
  }

  static Outcome busy(Member member, Answer refusal) {
    return new Outcome(List.of(), member.name, refusal.holder());
  }

  /** A loss that only starts a new round must not interrupt the caller. */
  Terms termsWhileWaiting(Member member) {
    return member.terms.withDefaultAtMost(with.defaults()).withInterrupt(false);
  }

  long timeLeft() {
    return Math.max(0, endsAt - with.scheduler().now());
  }

  /**
   * Whether a round's leases are all valid, so that it need not start again. Throws the loss if
   * this was the last round: leases that keep being lost would make a call go on for ever.
   */
  boolean stands(List<Holding> taken) {
    for (Holding holding : taken) {
      if (!holding.isValid()) {
        if (lastRound) {
          throw holding.loss();
        }
        lastRound = timeLeft() == 0;
        return false;
      }
    }
    return true;
  }
}
