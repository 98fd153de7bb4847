package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Holds as many names at once as the store can take in a short time, to expose eviction and hash
 * collisions.
 */
final class ManyNames {
  /** With this many names, a hash of 32 bits has a collision four times in five. */
  private static final int MOST = 120_000;

  private static final long FOR = 700;

  /**
   * A store that takes this many names within {@link #FOR} is in memory, and gets more time to
   * reach {@link #MOST}.
   */
  private static final int FAST = 25_000;

  private final ScenarioRun play;
  private final Queue<Call> grants = new ConcurrentLinkedQueue<>();
  private final AtomicInteger count = new AtomicInteger();

  /**
   * Acquires names for {@link #FOR} milliseconds, or for up to {@code millis} if it needs that to
   * reach {@code wanted} names.
   */
  ManyNames(ScenarioRun play, int wanted, long millis) {
    this.play = play;
    long end = Time.in(FOR);
    long lastEnd = Time.in(millis);
    play.onEveryThread(
        client -> {
          int number = count.incrementAndGet();
          if (number > MOST || Time.now() > (number > wanted && number < FAST ? end : lastEnd)) {
            return false;
          }
          // The number is scrambled, because neighbouring numbers seldom collide in a simple hash.
          String label = Long.toHexString(number * 0x9E3779B97F4A7C15L);
          Call call =
              play.send(client, Request.acquire(play.unique(label), play.unique("o" + number)));
          if (!call.yes()) {
            throw failure("granted, because nobody has held this name", call);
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
            throw failure("true, because its lease has minutes left", call);
          }
          return true;
        });
  }

  private Finding failure(String expected, Call call) {
    play.note("all", "have taken about " + count.get() + " different names");
    return play.broken(expected, play.answered(play.record(call)));
  }
}
