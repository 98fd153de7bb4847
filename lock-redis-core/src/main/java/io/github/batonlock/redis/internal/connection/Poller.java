package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Threads;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A thread that runs a task at intervals, and sooner when it is woken. */
public final class Poller {
  /** The least time between two polls, however often callers wake the thread. */
  private static final long SHORTEST_PAUSE_MILLIS = 25;

  private final Thread thread;
  private final Semaphore wakeUps = new Semaphore(0);
  private volatile CompletableFuture<Void> upcoming = new CompletableFuture<>();
  private volatile boolean stopped;

  /** {@code atEnd} runs on the same thread, after the last poll. */
  public Poller(String name, Duration every, Runnable poll, Runnable atEnd) {
    thread = Threads.daemon(name, () -> run(every, poll, atEnd));
  }

  public void start() {
    thread.start();
  }

  /** Asks for a poll now, and does not wait for it. */
  public void wake() {
    wakeUps.release();
  }

  /** Asks for a poll now. The future completes when a poll that began after this call has ended. */
  public CompletableFuture<Void> nextPoll() {
    CompletableFuture<Void> poll = upcoming;
    wake();
    return poll;
  }

  public void stop() {
    stopped = true;
    thread.interrupt();
  }

  private void run(Duration every, Runnable poll, Runnable atEnd) {
    try {
      while (!stopped) {
        wakeUps.drainPermits();
        CompletableFuture<Void> current = upcoming;
        upcoming = new CompletableFuture<>();
        try {
          poll.run();
        } catch (RuntimeException e) {
          Failures.LOG.log(stopped ? Level.DEBUG : Level.WARNING, thread.getName() + " failed.", e);
        }
        current.complete(null);
        if (!stopped) {
          Thread.sleep(SHORTEST_PAUSE_MILLIS);
          boolean unused = wakeUps.tryAcquire(every.toMillis(), TimeUnit.MILLISECONDS);
        }
      }
    } catch (InterruptedException e) {
      // Only stop() interrupts this thread.
    } finally {
      upcoming.complete(null);
      atEnd.run();
    }
  }
}
