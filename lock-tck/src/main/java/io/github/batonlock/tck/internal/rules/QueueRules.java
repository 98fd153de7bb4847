package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import java.util.ArrayList;
import java.util.List;

/** The Q rules. */
final class QueueRules {
  /**
   * The longest that a silent waiter can delay the next. It may be handed the lock just before its
   * place lapses, and the next waiter asks once a second.
   */
  private static final long LONGEST_HOLD_UP =
      WaitQueue.PLACE_LIFE.plus(WaitQueue.LONGEST_GRANT).plusSeconds(1).toMillis();

  /** In milliseconds. It does not grow with the tick, as the waiter's place would lapse. */
  private static final long ANNOUNCED_WITHIN = 1500;

  private QueueRules() {}

  static void inOrder(RuleRun run) {
    requireQueue(run);
    run.play(List.<Scenario>of(play -> inOrder(play, false), play -> inOrder(play, true)));
  }

  static void absentWaiters(RuleRun run) {
    requireQueue(run);
    run.play(
        List.<Scenario>of(
            play -> left(play, true),
            play -> left(play, false),
            play -> {
              HeldName held = new HeldName(play);
              held.join(1, "silent");
              passesTheAbsent(held);
            },
            play -> {
              HeldName held = new HeldName(play);
              play.useAndClose(
                  closing ->
                      new Waiter(play, closing, held.name, "closed", Request.LONG_LEASE).join());
              passesTheAbsent(held);
            }));
  }

  static void announcements(RuleRun run) {
    requireQueue(run);
    run.play(
        List.<Scenario>of(
            play -> announced(play, Request.LONG_LEASE), play -> announced(play, 2500)));
  }

  static void requireQueue(RuleRun run) {
    run.require(WaitQueue.class, "the store has no queue of waiters");
  }

  private static void inOrder(ScenarioRun play, boolean byLapse) {
    HeldName held = new HeldName(play);
    // Neither the ids nor the clients are in the order of arrival.
    List<Waiter> waiters =
        new ArrayList<>(
            List.of(
                held.join(1, "mia"),
                held.join(2, "zoe"),
                held.join(1, "ada"),
                held.join(0, "kim")));
    // A waiter that asks again must keep its place, and move neither to the front nor to the back.
    for (int i : List.of(2, 0, 3, 1)) {
      held.refused(waiters.get(i).ask(), "the holder has not released");
    }
    if (byLapse) {
      held.lapse();
    } else {
      held.release();
    }
    long token = held.token;
    for (int turn = 0; !waiters.isEmpty(); turn++) {
      Waiter first = waiters.remove(0);
      String why = first + " is first in line";
      held.refused(
          play.call(play.client(2), Request.acquire(held.name, play.unique("newcomer" + turn))),
          why);
      for (Waiter later : waiters) {
        held.refused(later.ask(), why);
      }
      Call grant = held.granted(first, why);
      if (grant.answer().token() <= token) {
        throw play.broken("a token above " + token + ", which the holder before had", grant)
            .suspecting(Rule.S7);
      }
      token = grant.answer().token();
      first.release();
    }
  }

  private static void left(ScenarioRun play, boolean beforeItsTurn) {
    HeldName held = new HeldName(play);
    Waiter leaver = held.join(1, "leaver");
    Waiter next = held.join(2, "next");
    if (beforeItsTurn) {
      leaver.release();
      held.release();
    } else {
      held.release();
      leaver.release();
    }
    held.granted(next, "the waiter ahead of it has left");
  }

  private static void announced(ScenarioRun play, long lease) {
    HeldName held = new HeldName(play);
    HeldName other = new HeldName(play, "other job");
    Waiter first = held.add(new Waiter(play, play.client(1), held.name, "waiter", lease));
    List<Waiter> others =
        List.of(held.join(1, "waiter2"), held.join(2, "Waiter"), other.join(1, "elsewhere"));
    first.ask();
    first.ask();
    play.sleep(Math.min(play.tick / 3, ANNOUNCED_WITHIN / 10));
    mustHearNothing(held, List.of(first), "the holder has not released");
    held.release();
    boolean heard = play.await(ANNOUNCED_WITHIN, () -> !first.announcements.isEmpty());
    play.sleep(Math.min(play.tick / 3, ANNOUNCED_WITHIN / 10));
    mustHearNothing(held, others, first + " is first in line");
    if (!heard) {
      held.requireInTime();
      throw Finding.notApplicable(
          "the store announced no grant, so its waiters find theirs by asking");
    }
    long longest = Math.min(lease, WaitQueue.LONGEST_GRANT.toMillis());
    for (Waiter.Announcement told : first.announcements) {
      if (told.stamp() != first.stamp()) {
        throw play.broken(
            "the stamp of the waiter's latest request, " + first.stamp(), told.toString());
      }
      if (told.token() <= held.token || told.lasts().toMillis() > longest) {
        throw play.broken(
                "a token above " + held.token + ", for at most " + ReportText.ms(longest),
                told.toString())
            .suspecting(told.token() <= held.token ? Rule.S7 : Rule.Q3);
      }
    }
    // The store must really have made the grant that it announced.
    Call proof = play.call(play.client(2), Request.renew(held.name, first.request.owner()));
    if (!proof.yes()) {
      if (proof.received()
          > held.releasedAt + first.announcements.get(0).lasts().toNanos() * 9 / 10) {
        throw Finding.inconclusive("a grant ran out before it could be renewed");
      }
      throw play.broken("true, because a grant to that owner was announced", proof);
    }
  }

  private static void mustHearNothing(HeldName held, List<Waiter> waiters, String why) {
    for (Waiter waiter : waiters) {
      if (!waiter.announcements.isEmpty()) {
        held.requireInTime();
        throw held.play.broken(
            "no grant for " + waiter + ", because " + why,
            "it was told of " + waiter.announcements.get(0));
      }
    }
  }

  /**
   * Adds a live waiter behind those that will never ask again, and checks that it gets the lock in
   * time.
   */
  private static void passesTheAbsent(HeldName held) {
    ScenarioRun play = held.play;
    Waiter live = held.join(2, "live");
    held.release();
    long latest = Time.in(LONGEST_HOLD_UP + play.provider.slack);
    Call last = play.pollUntil(latest, live::ask);
    if (!last.yes()) {
      throw play.broken(
          "granted within " + ReportText.ms(LONGEST_HOLD_UP) + " of the release", last);
    }
  }
}
