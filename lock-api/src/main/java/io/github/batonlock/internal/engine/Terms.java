package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.internal.config.Limits;
import java.time.Duration;

/**
 * A lock's lease and its minimum and maximum hold, and the durations that follow from them. All
 * times are nanoseconds. A parameter named {@code held} is the time since the grant arrived.
 */
public record Terms(long lease, long atLeast, long atMost, boolean interruptOnLoss) {
  private static final long UNLIMITED = Long.MAX_VALUE;

  public Terms {
    if (atLeast > atMost) {
      throw new IllegalArgumentException(
          String.format(
              "holdAtLeast (%s) must not be longer than holdAtMost (%s).",
              Duration.ofNanos(atLeast), Duration.ofNanos(atMost)));
    }
  }

  public static Terms of(Duration lease) {
    return new Terms(Limits.lease("lease", lease), 0, UNLIMITED, false);
  }

  public Terms withLease(Duration time) {
    return new Terms(Limits.lease("lease", time), atLeast, atMost, interruptOnLoss);
  }

  public Terms withAtLeast(Duration time) {
    return new Terms(lease, Limits.minimum(time), atMost, interruptOnLoss);
  }

  public Terms withAtMost(Duration time) {
    return new Terms(lease, atLeast, Limits.lease("holdAtMost", time), interruptOnLoss);
  }

  public Terms withInterrupt() {
    return new Terms(lease, atLeast, atMost, true);
  }

  /** These terms, with the given maximum if they have none. It yields to a longer minimum. */
  public Terms withDefaultAtMost(Terms defaults) {
    return atMost != UNLIMITED || defaults.atMost == UNLIMITED
        ? this
        : new Terms(lease, atLeast, Math.max(atLeast, defaults.atMost), interruptOnLoss);
  }

  /**
   * The duration for an acquire or a renewal. As time passes it never grows and its end never moves
   * earlier, so no order in which the store runs the requests can cut a valid lease short.
   */
  long ask(long held) {
    long wanted = Math.max(lease, atLeast - held);
    return Limits.wholeMillis(Math.max(1, Math.min(wanted, atMost - held)));
  }

  /** Whether a grant of this duration runs to the end that {@code holdAtMost} allows. */
  boolean reachesAtMost(long held, long granted) {
    return granted >= atMost - held;
  }

  /** How much of {@code holdAtLeast} is left. A release frees the lock only if this is zero. */
  long restOfMinimum(long held) {
    return Limits.wholeMillis(Math.max(0, atLeast - held));
  }

  long renewEvery() {
    return lease / 3;
  }

  long retryEvery() {
    return Math.min(lease / 20, MILLISECONDS.toNanos(500));
  }

  /**
   * Until when a grant can be relied on. It counts from before the request left, since the store's
   * clock started no earlier. One percent is for clock drift; the rest of the margin is time for
   * the holder to be told before the store lets anyone else in.
   */
  static long deadline(long sentAt, long granted) {
    return sentAt + granted - granted / 100 - Math.min(granted / 10, MILLISECONDS.toNanos(50));
  }
}
