package io.github.batonlock.tck;

import io.github.batonlock.internal.WaitQueue;
import java.util.ArrayList;
import java.util.List;

/** The Q rules. */
final class QueueRules {
  /** The lock may be handed to a silent waiter just before its place lapses. */
  private static final long LONGEST_HOLD_UP =
      WaitQueue.PLACE_LIFE.plus(WaitQueue.LONGEST_GRANT).plusSeconds(1).toMillis();

  private QueueRules() {}

  static void inOrder(Run run) {
    requireQueue(run);
    run.play(List.<Scenario>of(trial -> inOrder(trial, false), trial -> inOrder(trial, true)));
  }

  static void absentWaiters(Run run) {
    requireQueue(run);
    run.play(
        List.<Scenario>of(
            trial -> left(trial, true),
            trial -> left(trial, false),
            trial -> {
              Line line = new Line(trial);
              line.join(1, "silent");
              line.passesTheAbsent();
            },
            trial -> {
              Line line = new Line(trial);
              Client closing =
                  trial.openUnowned("client 4", trial.subject::discover, trial.subject.url);
              try {
                new Waiter(trial, closing, line.name, "closed", Trial.LONG).join();
              } finally {
                trial.close(closing);
              }
              trial.note(closing.label(), "is closed");
              line.passesTheAbsent();
            }));
  }

  static void announcements(Run run) {
    requireQueue(run);
    run.play(
        List.<Scenario>of(trial -> announced(trial, Trial.LONG), trial -> announced(trial, 2500)));
  }

  private static void requireQueue(Run run) {
    run.require(WaitQueue.class, "the store has no queue of waiters");
  }

  private static void inOrder(Trial trial, boolean byLapse) {
    Line line = new Line(trial);
    // Neither the ids nor the clients are in the order of arrival.
    List<Waiter> waiters =
        new ArrayList<>(
            List.of(
                line.join(1, "mia"),
                line.join(2, "zoe"),
                line.join(1, "ada"),
                line.join(0, "kim")));
    // Asking again must keep a place, and not make a new one at either end.
    for (int i : List.of(2, 0, 3, 1)) {
      line.refused(waiters.get(i).ask(), "the holder has not released");
    }
    if (byLapse) {
      line.referee.call(trial.client(0), Request.renew(line.name, line.holder, 1));
      line.referee.outlive(line.name);
    } else {
      line.release();
    }
    long token = line.token;
    for (int turn = 0; !waiters.isEmpty(); turn++) {
      Waiter first = waiters.remove(0);
      String why = first + " is first in line";
      line.refused(
          trial.call(
              trial.client(2),
              Request.acquire(line.name, trial.own("newcomer" + turn), Trial.LONG)),
          why);
      for (Waiter later : waiters) {
        line.refused(later.ask(), why);
      }
      Call grant = line.granted(first, why);
      if (grant.answer().token() <= token) {
        throw trial.broken("a token above " + token + ", which the holder before had", grant);
      }
      token = grant.answer().token();
      first.release();
    }
  }

  private static void left(Trial trial, boolean beforeItsTurn) {
    Line line = new Line(trial);
    Waiter leaver = line.join(1, "leaver");
    Waiter next = line.join(2, "next");
    if (beforeItsTurn) {
      leaver.release();
      line.release();
    } else {
      line.release();
      leaver.release();
    }
    line.granted(next, "the waiter ahead of it has left");
  }

  private static void announced(Trial trial, long lease) {
    Line line = new Line(trial);
    Line otherLine = new Line(trial, "other job");
    Waiter first = line.add(new Waiter(trial, trial.client(1), line.name, "waiter", lease));
    List<Waiter> others =
        List.of(line.join(1, "waiter2"), line.join(2, "Waiter"), otherLine.join(1, "elsewhere"));
    first.ask();
    first.ask();
    trial.sleep(trial.tick / 3);
    mustHearNothing(line, List.of(first), "the holder has not released");
    line.release();
    boolean heard = trial.await(5 * trial.tick, () -> !first.announcements.isEmpty());
    trial.sleep(trial.tick / 3);
    mustHearNothing(line, others, first + " is first in line");
    if (!heard) {
      line.requireInTime();
      throw Finding.notApplicable(
          "the store announced no grant, so its waiters find theirs by asking");
    }
    long longest = Math.min(lease, WaitQueue.LONGEST_GRANT.toMillis());
    for (Waiter.Announcement told : first.announcements) {
      if (told.stamp() != first.stamp()) {
        throw trial.broken(
            "the stamp of the waiter's latest request, " + first.stamp(), told.toString());
      }
      if (told.token() <= line.token || told.lasts().toMillis() > longest) {
        throw trial.broken(
            "a token above " + line.token + ", for at most " + Text.ms(longest), told.toString());
      }
    }
    // An announcement is of something that the store has written.
    Call proof =
        trial.call(trial.client(2), Request.renew(line.name, first.request.owner(), Trial.LONG));
    if (!proof.yes()) {
      if (proof.received()
          > line.releasedAt + first.announcements.get(0).lasts().toNanos() * 9 / 10) {
        throw Finding.inconclusive("a grant ran out before it could be renewed");
      }
      throw trial.broken("true, because a grant to that owner was announced", proof);
    }
  }

  private static void mustHearNothing(Line line, List<Waiter> waiters, String why) {
    for (Waiter waiter : waiters) {
      if (!waiter.announcements.isEmpty()) {
        line.requireInTime();
        throw line.trial.broken(
            "no grant for " + waiter + ", because " + why,
            "it was told of " + waiter.announcements.get(0));
      }
    }
  }

  /** A held name, and the waiters that join its queue. */
  private static final class Line {
    final Trial trial;
    final Referee referee;
    final String name;
    final String holder;
    final long token;
    long releasedAt;

    /** After this a place may have lapsed, and another order would be no fault. */
    private long safeUntil = Long.MAX_VALUE;

    Line(Trial trial) {
      this(trial, "job");
    }

    Line(Trial trial, String label) {
      this.trial = trial;
      this.referee = new Referee(trial);
      this.name = trial.own(label);
      this.holder = trial.own("holder-of-" + label.replace(' ', '-'));
      this.token =
          referee.call(trial.client(0), Request.acquire(name, holder, Trial.LONG)).answer().token();
    }

    Waiter join(int client, String label) {
      return add(new Waiter(trial, trial.client(client), name, label, Trial.LONG));
    }

    Waiter add(Waiter waiter) {
      safeUntil = Math.min(safeUntil, waiter.join().safeUntil());
      return waiter;
    }

    void release() {
      releasedAt = referee.call(trial.client(0), Request.release(name, holder)).sent();
    }

    void refused(Call call, String why) {
      if (call.yes()) {
        requireInTime();
        throw trial.broken("busy, because " + why, call);
      }
    }

    Call granted(Waiter waiter, String why) {
      Call call = waiter.ask();
      if (!call.yes()) {
        requireInTime();
        throw trial.broken("granted, because " + why, call);
      }
      return call;
    }

    void requireInTime() {
      if (Time.now() > safeUntil) {
        throw Finding.inconclusive("a waiter's place may have lapsed before its turn came");
      }
    }

    /** A live waiter joins behind those who will never ask again, and has to get in. */
    void passesTheAbsent() {
      Waiter live = join(2, "live");
      release();
      long latest = Time.in(LONGEST_HOLD_UP + trial.subject.slack);
      Call last = trial.pollUntil(latest, live::ask);
      if (!last.yes()) {
        throw trial.broken("granted within " + Text.ms(LONGEST_HOLD_UP) + " of the release", last);
      }
    }
  }
}
