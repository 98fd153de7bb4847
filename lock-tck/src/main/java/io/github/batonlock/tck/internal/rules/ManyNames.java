package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Holds as many names at once as the store can take in a short time, to expose eviction and hash
 * collisions.
 */
final class ManyNames {
  /** With this many names, a hash of 32 bits has a collision four times in five. */
  private static final int MOST_NAMES = 120_000;

  private static final long USUAL_MILLIS = 700;

  /**
   * A store that takes this many names within {@link #USUAL_MILLIS} is in memory, and gets more
   * time to reach {@link #MOST_NAMES}.
   */
  private static final int FAST_STORE_NAMES = 25_000;

  private final ScenarioRun play;
  private final Queue<Call> grants = new ConcurrentLinkedQueue<>();
  private final AtomicInteger count = new AtomicInteger();

  /**
   * Acquires names for {@link #USUAL_MILLIS}, or for up to {@code millis} if it needs that to reach
   * {@code wanted} names.
   */
  ManyNames(ScenarioRun play, int wanted, long millis) {
    this.play = play;
    long end = Time.in(USUAL_MILLIS);
    long lastEnd = Time.in(millis);
    play.onEveryThread(
        client -> {
          int number = count.incrementAndGet();
          if (number > MOST_NAMES
              || Time.now() > (number > wanted && number < FAST_STORE_NAMES ? end : lastEnd)) {
            return false;
          }
          // Neighbouring numbers seldom collide in a simple hash, so each is scrambled.
          // That is no random choice: the labels are the same in every run.
          String label = Long.toHexString(new SplittableRandom(number).nextLong());
          Call call =
              play.send(client, Request.acquire(play.unique(label), play.unique("o" + number)));
          if (!call.yes()) {
            throw failure("granted, because nobody has held this name", call)
                .suspecting(Rule.S8, Rule.P1);
          }
          return grants.add(call);
        });
  }

  /** Releases every name, which shows that each was still held. */
  void release() {
    play.onEveryThread(
        client -> {
          Call grant = grants.poll();
          if (grant == null) {
            return false;
          }
          Request held = grant.request();
          Call call = play.send(client, Request.release(held.name(), held.owner()));
          if (!call.yes()) {
            play.record(grant);
            throw failure("true, because its lease has minutes left", call)
                .suspecting(Rule.S5, Rule.S1, Rule.P2);
          }
          return true;
        });
  }

  private Finding failure(String expected, Call call) {
    play.note("all", "have taken about " + count.get() + " different names");
    return play.broken(expected, play.answered(play.record(call)));
  }
}
