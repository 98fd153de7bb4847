package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.ScenarioRun;

/** A held name, and the waiters that join its queue. */
final class HeldName {
  final ScenarioRun play;
  final ModelChecker checker;
  final String name;
  final String holder;
  final long token;
  long releasedAt;

  /**
   * After this moment a place may have lapsed, so a different order would not be the store's fault.
   */
  private long safeUntil = Long.MAX_VALUE;

  HeldName(ScenarioRun play) {
    this(play, "job");
  }

  HeldName(ScenarioRun play, String label) {
    this(play, label, Request.PLAIN);
  }

  HeldName(ScenarioRun play, String label, int limit) {
    this.play = play;
    this.checker = new ModelChecker(play);
    this.name = play.unique(label);
    this.holder = play.unique("holder-of-" + label.replace(' ', '-'));
    this.token =
        checker
            .call(play.client(0), Request.acquire(name, holder).withLimit(limit))
            .answer()
            .token();
  }

  Waiter join(int client, String label) {
    return join(client, label, Request.PLAIN);
  }

  Waiter join(int client, String label, int limit) {
    return add(new Waiter(play, play.client(client), name, label, Request.LONG_LEASE, limit));
  }

  Waiter add(Waiter waiter) {
    try {
      waiter.join();
    } catch (Finding finding) {
      requireInTime(); // A reader rightly gets in once the place of the writer ahead has lapsed.
      throw finding;
    }
    safeUntil = Math.min(safeUntil, waiter.safeUntil());
    return waiter;
  }

  void release() {
    releasedAt = checker.call(play.client(0), Request.release(name, holder)).sent();
  }

  void lapse() {
    checker.call(play.client(0), Request.renew(name, holder, 1));
    checker.outlive(name);
  }

  void refused(Call call, String why) {
    if (call.yes()) {
      requireInTime();
      throw play.broken("busy, because " + why, call).suspecting(Rule.S1, Rule.H1, Rule.Q1);
    }
  }

  Call granted(Waiter waiter, String why) {
    Call call = waiter.ask();
    if (!call.yes()) {
      requireInTime();
      throw play.broken("granted, because " + why, call)
          .suspecting(Rule.P2, Rule.P3, Rule.P4, Rule.H1, Rule.Q1, Rule.Q2);
    }
    return call;
  }

  void requireInTime() {
    if (Time.now() > safeUntil) {
      throw Finding.inconclusive("a waiter's place may have lapsed before its turn came");
    }
  }
}
