package io.github.batonlock.jdbc.internal.connection;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.internal.time.Threads;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Runs JDBC calls on the store's own threads, a few at a time.
 *
 * <p>The caller's thread will not do. A {@code DataSource} may give it the connection of its
 * transaction, and JDBC has no way to bound the wait for a connection.
 */
public final class Workers {
  /** How many threads may hang in a {@code DataSource} after their callers have given up. */
  private static final int MOST_ABANDONED = 64;

  /**
   * Neither asks nor releases can take the last permit, and only a few of each wait for one. So
   * however many there are, a renewal waits for a few jobs at most.
   */
  public enum Lane {
    ASK,
    /** An ask that may take long. One runs at a time, so that they leave room for the others. */
    LIST,
    RELEASE,
    RENEW
  }

  private final Semaphore permits;
  private final Semaphore asks;
  private final Semaphore releases;
  private final Semaphore listings = new Semaphore(1, true);
  private final ThreadPoolExecutor threads;

  public Workers(int atOnce) {
    permits = new Semaphore(atOnce, true);
    asks = new Semaphore(atOnce - 1, true);
    releases = new Semaphore(atOnce - 1, true);
    threads =
        new ThreadPoolExecutor(
            0,
            2 * atOnce + MOST_ABANDONED, // A thread is not yet idle when its caller goes on.
            1,
            MINUTES,
            new SynchronousQueue<>(),
            body -> Threads.daemon("jdbc", body));
  }

  /**
   * Waits for the job until the deadline, through interrupts. What the job throws is the cause of
   * the {@code IOException}.
   */
  public <T> T run(Lane lane, Deadline deadline, Callable<T> job) throws IOException {
    return switch (lane) {
      case RENEW -> run(deadline, job);
      case RELEASE -> inTurn(releases, deadline, () -> run(deadline, job));
      case ASK -> inTurn(asks, deadline, () -> run(deadline, job));
      case LIST -> inTurn(listings, deadline, () -> run(Lane.ASK, deadline, job));
    };
  }

  private interface Step<T> {
    T run() throws IOException;
  }

  private static <T> T inTurn(Semaphore turns, Deadline deadline, Step<T> step) throws IOException {
    try {
      // Under overload each job would otherwise start just before its deadline, and none would end.
      deadline.dividedBy(2).acquire(turns);
    } catch (IOException late) {
      throw new IOException("this client's other calls kept its connections busy");
    }
    try {
      return step.run();
    } finally {
      turns.release();
    }
  }

  private <T> T run(Deadline deadline, Callable<T> job) throws IOException {
    deadline.acquire(permits);
    try {
      Future<T> running = threads.submit(job);
      try {
        return deadline.await(running);
      } finally {
        running.cancel(true); // Ends a wait in a pool.
      }
    } catch (RejectedExecutionException e) {
      throw new IOException(
          threads.isShutdown()
              ? "the store is closed"
              : "too many calls hang in the DataSource. Give it a login timeout");
    } finally {
      permits.release();
    }
  }

  public void close() {
    threads.shutdown();
  }
}
