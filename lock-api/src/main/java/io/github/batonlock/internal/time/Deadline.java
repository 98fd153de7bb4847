package io.github.batonlock.internal.time;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;

/**
 * The time by which a call to a store must end.
 *
 * <p>The waits here ignore an interrupt, and set the thread's flag again when they end. They are
 * short, and abandoning a request would leave the caller not knowing whether the server ran it.
 */
public final class Deadline {
  private static final Duration COLD_START = Duration.ofSeconds(8);

  private final long at;

  private Deadline(long nanos) {
    this.at = System.nanoTime() + nanos;
  }

  public static Deadline after(Duration time) {
    return new Deadline(time.toNanos());
  }

  /**
   * The timeout plus several seconds, for connecting while no lock call is waiting. A JVM that has
   * just started can need longer than the timeout to load the store's client. If the server is
   * dead, the client's own timeouts still end the attempt.
   */
  public static Deadline forBackgroundWork(Duration timeout) {
    return after(timeout.plus(COLD_START));
  }

  /** At least 1, since sockets and Redis take 0 for "for ever". */
  public int millisLeft() {
    return (int) Math.max(1, (nanosLeft() + 999_999) / 1_000_000);
  }

  /** Returns the future's value. Throws {@link IOException} if it fails or the deadline passes. */
  public <T> T await(Future<T> future) throws IOException {
    return uninterruptibly(
        () -> {
          try {
            return future.get(nanosLeft(), NANOSECONDS);
          } catch (TimeoutException e) {
            throw timedOut();
          } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
          } catch (CancellationException e) {
            throw new IOException("the connection was closed", e);
          }
        });
  }

  /** Like {@link #await}, but returns false instead of throwing. */
  public boolean awaitQuietly(Future<?> future) {
    try {
      await(future);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  public void acquire(Semaphore permits) throws IOException {
    if (!uninterruptibly(() -> permits.tryAcquire(nanosLeft(), NANOSECONDS))) {
      throw timedOut();
    }
  }

  public boolean hasPassed() {
    return nanosLeft() <= 0;
  }

  /** An earlier deadline, with one nth of the time that is left. */
  public Deadline dividedBy(int n) {
    return new Deadline(nanosLeft() / n);
  }

  /** This deadline, or the given time from now if that is sooner. */
  public Deadline atMost(Duration time) {
    return new Deadline(Math.min(nanosLeft(), time.toNanos()));
  }

  public static IOException timedOut() {
    return new SocketTimeoutException("no answer in time");
  }

  private long nanosLeft() {
    return at - System.nanoTime();
  }

  private interface Wait<T> {
    T run() throws InterruptedException, IOException;
  }

  private static <T> T uninterruptibly(Wait<T> wait) throws IOException {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return wait.run();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
