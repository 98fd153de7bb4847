package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Makes several threads acquire and release one name without a pause.
 *
 * <p>A {@link Race} needs two free cores to hit a window of nanoseconds. Here it is enough that one
 * thread is descheduled inside the window.
 */
final class ContentionLoop {
  private static final long USUAL_MILLIS = 300;
  private static final long MOST_MILLIS = 1500;

  /** What the loop checks, besides that the name has one holder at a time. */
  enum Focus {
    EXCLUSION,
    TOKENS,
    /** A thread that is refused sends a second copy of the holder's release. */
    RELEASE,
    /** A thread that is refused renews as the holder, while the holder releases. */
    RENEWAL
  }

  /** One owner's time as the holder. */
  private static final class Turn {
    final Call grant;
    final Queue<Call> successes = new ConcurrentLinkedQueue<>();
    volatile boolean releasing;

    Turn(Call grant) {
      this.grant = grant;
    }
  }

  private final ScenarioRun play;
  private final Focus focus;
  private final String name;
  private final AtomicReference<@Nullable Turn> latest = new AtomicReference<>();
  private final AtomicInteger tries = new AtomicInteger();

  /** Set when a call threw, which ends the loop. */
  private volatile boolean holderUnknown;

  private ContentionLoop(ScenarioRun play, Focus focus) {
    this.play = play;
    this.focus = focus;
    this.name = play.unique("job");
  }

  static Scenario on(Focus focus) {
    return play -> new ContentionLoop(play, focus).run();
  }

  private void run() {
    long end = Time.in(USUAL_MILLIS);
    long lastEnd = Time.in(MOST_MILLIS);
    int wanted = play.run.callsWithin(USUAL_MILLIS, 0, 50_000);
    play.onEveryThread(
        client -> {
          int number = tries.incrementAndGet();
          step(client, play.unique("owner" + number));
          return !holderUnknown && Time.now() < (number < wanted ? lastEnd : end);
        });
    Call last = send(play.client(0), Request.acquire(name, play.unique("last")));
    play.requireAllAnswered();
    if (focus == Focus.RENEWAL && !last.yes()) {
      throw broken("granted, because every holder has released", last, latest.get())
          .suspecting(Rule.S4, Rule.P2);
    }
  }

  private void step(StoreClient client, String owner) {
    Call grant = send(client, Request.acquire(name, owner));
    if (!grant.yes()) {
      interfere(client);
      return;
    }
    // A turn is published before its release is sent, so turns appear in the order of the grants.
    Turn turn = new Turn(grant);
    Turn previous = latest.getAndSet(turn);
    if (previous != null && !previous.releasing) {
      throw broken("busy, because the holder has not sent its release", grant, previous)
          .suspecting(Rule.S1);
    }
    if (previous != null
        && focus == Focus.TOKENS
        && grant.answer().token() <= previous.grant.answer().token()) {
      throw broken("a token above " + previous.grant.answer().token(), grant, previous)
          .suspecting(Rule.S7);
    }
    turn.releasing = true;
    Call release = release(client, turn);
    if (!release.yes() && !release.threw() && focus != Focus.RELEASE) {
      play.record(grant);
      throw broken("true, because that owner holds the name", release, previous)
          .suspecting(Rule.S1, Rule.P2);
    }
  }

  private void interfere(StoreClient client) {
    Turn turn = latest.get();
    if (turn == null || !turn.releasing) {
      return;
    }
    if (focus == Focus.RELEASE) {
      release(client, turn);
    } else if (focus == Focus.RENEWAL) {
      Call renewal = send(client, Request.renew(name, turn.grant.request().owner()));
      if (renewal.yes()) {
        turn.successes.add(renewal);
      }
    }
  }

  private Call release(StoreClient client, Turn turn) {
    Call release = send(client, Request.release(name, turn.grant.request().owner()));
    if (release.yes()) {
      if (focus == Focus.RELEASE && !turn.successes.isEmpty()) {
        throw broken(
                "false, because another release by that owner has returned true", release, turn)
            .suspecting(Rule.S2);
      }
      turn.successes.add(release);
    }
    return release;
  }

  private Call send(StoreClient client, Request request) {
    Call call = play.send(client, request);
    if (call.threw()) {
      holderUnknown = true;
    }
    return call;
  }

  private Finding broken(String expected, Call call, @Nullable Turn context) {
    if (context != null) {
      play.record(context.grant);
      context.successes.stream()
          .skip(Math.max(0, context.successes.size() - 4))
          .forEach(play::record);
    }
    return play.broken(expected, play.record(call, "while several threads fight over the name"));
  }
}
