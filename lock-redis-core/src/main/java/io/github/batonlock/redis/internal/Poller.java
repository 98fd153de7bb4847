package io.github.batonlock.redis.internal;

import io.github.batonlock.internal.time.Threads;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A thread that does a round of upkeep at intervals, and sooner when asked. */
final class Poller {
  /** However many callers ask, the server is not asked more often than this. */
  private static final long SHORTEST_PAUSE_MILLIS = 25;

  private final Thread thread;
  private final Semaphore asked = new Semaphore(0);
  private volatile CompletableFuture<Void> nextRound = new CompletableFuture<>();
  private volatile boolean stopped;

  /** {@code atEnd} runs on the same thread, after the last round. */
  Poller(String name, Duration every, Runnable round, Runnable atEnd) {
    thread = Threads.daemon(name, () -> run(every, round, atEnd));
  }

  void start() {
    thread.start();
  }

  /** Asks for a round. */
  void nudge() {
    asked.release();
  }

  /** Asks for a round; the future completes when one that began after this call has ended. */
  CompletableFuture<Void> soon() {
    CompletableFuture<Void> round = nextRound;
    nudge();
    return round;
  }

  void stop() {
    stopped = true;
    thread.interrupt();
  }

  private void run(Duration every, Runnable round, Runnable atEnd) {
    try {
      while (!stopped) {
        asked.drainPermits();
        CompletableFuture<Void> thisRound = nextRound;
        nextRound = new CompletableFuture<>();
        try {
          round.run();
        } catch (RuntimeException e) {
          Failures.LOG.log(stopped ? Level.DEBUG : Level.WARNING, thread.getName() + " failed.", e);
        }
        thisRound.complete(null);
        if (!stopped) {
          Thread.sleep(SHORTEST_PAUSE_MILLIS);
          boolean unused = asked.tryAcquire(every.toMillis(), TimeUnit.MILLISECONDS);
        }
      }
    } catch (InterruptedException e) {
      // Only stop() interrupts this thread.
    } finally {
      nextRound.complete(null);
      atEnd.run();
    }
  }
}
