package io.github.batonlock.redis.internal.connection;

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
 * When a call must end. Its waits are short and bounded, so they sit out an interrupt and keep the
 * flag: abandoning a request would only turn a known outcome into an unknown one.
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
   * For a first connection that no lock call is waiting for. A cold JVM can take longer to load a
   * client than the timeout allows; the client's own timeouts still end the wait for a dead server.
   */
  public static Deadline forBackgroundWork(Duration timeout) {
    return after(timeout.plus(COLD_START));
  }

  /** At least 1, since sockets and Redis take 0 for "for ever". */
  public int millisLeft() {
    return (int) Math.max(1, (nanosLeft() + 999_999) / 1_000_000);
  }

  /** The future's value. Its failure, and running out of time, are thrown as I/O failures. */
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

  /** Waits for the future, however it ends, and returns whether it ended well in time. */
  public boolean awaitQuietly(Future<?> future) {
    try {
      await(future);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  void acquire(Semaphore permits) throws IOException {
    if (!uninterruptibly(() -> permits.tryAcquire(nanosLeft(), NANOSECONDS))) {
      throw timedOut();
    }
  }

  public boolean hasPassed() {
    return nanosLeft() <= 0;
  }

  /** The deadline after one nth of the time that is left. */
  public Deadline dividedBy(int n) {
    return new Deadline(nanosLeft() / n);
  }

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
