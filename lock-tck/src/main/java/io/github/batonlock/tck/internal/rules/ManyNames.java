package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Holds very many names at once: as many as the store can take in the time. */
final class ManyNames {
  /** Enough for a hash of 32 bits to collide, four times in five. */
  private static final int MOST = 120_000;

  private static final long FOR = 700;

  /** A store that takes this many in that time is in memory, and can be taken to the limit. */
  private static final int FAST = 25_000;

  private final ScenarioRun play;
  private final Queue<Call> grants = new ConcurrentLinkedQueue<>();
  private final AtomicInteger count = new AtomicInteger();

  /** Takes longer, up to {@code millis}, if that is needed to reach {@code wanted} names. */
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
          // Scrambled, because neighbouring numbers seldom collide in a simple hash.
          String label = Long.toHexString(new SplittableRandom(number).nextLong());
          Call call =
              play.send(
                  client,
                  Request.acquire(
                      play.unique(label), play.unique("o" + number), ScenarioRun.LONG_LEASE));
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
