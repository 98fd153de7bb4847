package io.github.batonlock.tck;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Has threads fight over one name without a pause. A {@link Race} needs two free cores to hit a
 * window of nanoseconds; here it is enough that a thread is descheduled inside one.
 */
final class Stampede {
  private static final long FOR = 300;
  private static final long AT_MOST = 1500;

  enum Aim {
    EXCLUSION,
    TOKENS,
    /** Those who are refused send a second copy of the holder's release. */
    RELEASE,
    /** Those who are refused send a renewal that crosses the holder's release. */
    RENEWAL
  }

  /** One owner's time with the name. */
  private static final class Turn {
    final Call grant;
    final Queue<Call> successes = new ConcurrentLinkedQueue<>();
    volatile boolean releasing;

    Turn(Call grant) {
      this.grant = grant;
    }
  }

  private final Trial trial;
  private final Aim aim;
  private final String name;
  private final AtomicReference<@Nullable Turn> latest = new AtomicReference<>();
  private final AtomicInteger tries = new AtomicInteger();

  /** A call threw, so nobody knows who holds the name. Races judge whether that is too common. */
  private volatile boolean spoilt;

  private Stampede(Trial trial, Aim aim) {
    this.trial = trial;
    this.aim = aim;
    this.name = trial.own("job");
  }

  static Scenario at(Aim aim) {
    return trial -> new Stampede(trial, aim).run();
  }

  private void run() {
    long end = Time.in(FOR);
    long lastEnd = Time.in(AT_MOST);
    int wanted = trial.run.affordable(FOR, 0, 50_000);
    trial.onEveryThread(
        client -> {
          int number = tries.incrementAndGet();
          step(client, trial.own("owner" + number));
          return !spoilt && Time.now() < (number < wanted ? lastEnd : end);
        });
    Call last = send(trial.client(0), Request.acquire(name, trial.own("last"), Trial.LONG));
    if (aim == Aim.RENEWAL && !last.yes() && !spoilt) {
      throw broken("granted, because every holder has released", last, latest.get());
    }
  }

  private void step(Client client, String owner) {
    Call grant = send(client, Request.acquire(name, owner, Trial.LONG));
    if (!grant.yes()) {
      meddle(client);
      return;
    }
    // Each turn is published before its release is sent, so they are seen in the order of the
    // grants.
    Turn turn = new Turn(grant);
    Turn previous = latest.getAndSet(turn);
    if (previous != null && !previous.releasing) {
      throw broken("busy, because the holder has not sent its release", grant, previous);
    }
    if (previous != null
        && aim == Aim.TOKENS
        && grant.answer().token() <= previous.grant.answer().token()) {
      throw broken("a token above " + previous.grant.answer().token(), grant, previous);
    }
    turn.releasing = true;
    Call release = release(client, turn);
    if (!release.yes() && !release.threw() && aim != Aim.RELEASE) {
      trial.record(grant);
      throw broken("true, because that owner holds the name", release, previous);
    }
  }

  private void meddle(Client client) {
    Turn turn = latest.get();
    if (turn == null || !turn.releasing) {
      return;
    }
    if (aim == Aim.RELEASE) {
      release(client, turn);
    } else if (aim == Aim.RENEWAL) {
      Call renewal = send(client, Request.renew(name, turn.grant.request().owner(), Trial.LONG));
      if (renewal.yes()) {
        turn.successes.add(renewal);
      }
    }
  }

  private Call release(Client client, Turn turn) {
    Call release = send(client, Request.release(name, turn.grant.request().owner()));
    if (release.yes()) {
      if (aim == Aim.RELEASE && !turn.successes.isEmpty()) {
        throw broken(
            "false, because another release by that owner has returned true", release, turn);
      }
      turn.successes.add(release);
    }
    return release;
  }

  private Call send(Client client, Request request) {
    Call call = trial.send(client, request);
    if (call.threw()) {
      spoilt = true;
    }
    return call;
  }

  private Finding broken(String expected, Call call, @Nullable Turn context) {
    if (context != null) {
      trial.record(context.grant);
      context.successes.stream()
          .skip(Math.max(0, context.successes.size() - 4))
          .forEach(trial::record);
    }
    return trial.broken(expected, trial.record(call, "while several threads fight over the name"));
  }
}
