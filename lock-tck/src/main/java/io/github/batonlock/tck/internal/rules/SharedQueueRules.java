package io.github.batonlock.tck.internal.rules;

import static io.github.batonlock.tck.internal.model.Request.NO_LIMIT;
import static io.github.batonlock.tck.internal.model.Request.PLAIN;

import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import java.util.ArrayList;
import java.util.List;

/** H10: one queue for claims with any limit. */
final class SharedQueueRules {
  /** How long the kit listens for a message. After that, the waiter would have asked anyway. */
  private static final long TOLD_WITHIN = WaitQueue.ASK_EVERY.toMillis();

  /** What makes room. In the last two, a reader holds the name and a writer is first in line. */
  private enum Cause {
    RELEASE,
    LAPSE,
    WRITER_IS_CANCELLED,
    WRITER_TIMES_OUT
  }

  private SharedQueueRules() {}

  static void inOrder(RuleRun run) {
    run.requireSharing();
    QueueRules.requireQueue(run);
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.add(SharedQueueRules::writerIsNotPassed);
    for (Cause cause : Cause.values()) {
      scenarios.add(play -> frontGetsIn(play, cause, false));
      scenarios.add(play -> frontGetsIn(play, cause, true));
    }
    run.play(scenarios);
  }

  private static void writerIsNotPassed(ScenarioRun play) {
    HeldName held = new HeldName(play, "job", NO_LIMIT);
    Waiter writer = held.join(1, "writer");
    String why = writer + " is first in line";
    Request newcomer = Request.acquire(held.name, play.unique("newcomer")).withLimit(NO_LIMIT);
    held.refused(play.call(play.client(2), newcomer), why);
    Waiter reader = held.join(2, "reader", NO_LIMIT);
    // The holder's own repeat passes nobody.
    held.checker.call(play.client(0), Request.acquire(held.name, held.holder).withLimit(NO_LIMIT));
    held.release();
    held.refused(reader.ask(), why);
    held.granted(writer, why);
    held.refused(reader.ask(), writer + " holds the name");
    writer.release();
    held.granted(reader, "the writer has released");
  }

  /** Three waiters fit. Those behind them are stopped by a limit, or else by a waiting writer. */
  private static void frontGetsIn(ScenarioRun play, Cause cause, boolean limited) {
    boolean holderStays = cause == Cause.WRITER_IS_CANCELLED || cause == Cause.WRITER_TIMES_OUT;
    HeldName held = new HeldName(play, "job", holderStays ? NO_LIMIT : PLAIN);
    Runnable makeRoom = prepare(held, cause);
    int limit = limited ? (holderStays ? 4 : 3) : NO_LIMIT;
    Waiter first = held.join(1, "mia", limit);
    List<Waiter> rest = List.of(held.join(2, "zoe", limit), held.join(1, "ada", limit));
    List<Waiter> behind =
        List.of(held.join(0, "kim", limited ? limit : PLAIN), held.join(2, "lee", NO_LIMIT));

    long before = Time.now();
    makeRoom.run();
    // A store need not notice a lapse by itself.
    boolean told =
        cause == Cause.LAPSE || play.await(TOLD_WITHIN, () -> first.wasToldSince(before));
    held.granted(first, "it is first in line, and there is room");
    for (Waiter waiter : rest) {
      // A renewal shows that it is a holder. Its own request might only now let it in.
      Call proof = play.call(play.client(0), Request.renew(held.name, waiter.request.owner()));
      if (!proof.yes()) {
        held.requireInTime();
        throw play.broken("true, because " + waiter + " fits beside " + first, proof);
      }
    }
    for (Waiter waiter : behind) {
      held.refused(waiter.ask(), behind.get(0) + " is first in line, and does not fit");
    }
    // A store may send no messages at all, and any one message may be lost.
    if (!told && play.await(TOLD_WITHIN, () -> rest.get(0).wasToldSince(before))) {
      throw play.suspect("a grant or a wake-up for " + first, "it was told nothing until it asked");
    }
  }

  /** Queues the writer, if the cause has one, and returns the step that makes room. */
  private static Runnable prepare(HeldName held, Cause cause) {
    return switch (cause) {
      case RELEASE -> held::release;
      case LAPSE -> held::lapse;
      case WRITER_IS_CANCELLED -> held.join(2, "writer")::release;
      case WRITER_TIMES_OUT -> {
        Waiter writer = held.join(2, "writer");
        yield () -> held.refused(writer.takeOrLeave(), "a reader holds the name");
      }
    };
  }
}
