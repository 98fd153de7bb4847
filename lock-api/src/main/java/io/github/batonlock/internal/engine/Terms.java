package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.internal.config.Limits;
import java.time.Duration;

/**
 * A lock's lease, its minimum and maximum hold, and the durations that follow from them. The limit
 * is the most holders that it tolerates, itself included. All times are nanoseconds. A parameter
 * named {@code held} is the time since the grant arrived.
 */
public record Terms(long lease, long atLeast, long atMost, int limit, boolean interruptOnLoss) {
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
    return new Terms(Limits.lease("lease", lease), 0, UNLIMITED, 1, false);
  }

  public Terms withLease(Duration time) {
    return new Terms(Limits.lease("lease", time), atLeast, atMost, limit, interruptOnLoss);
  }

  public Terms withAtLeast(Duration time) {
    return new Terms(lease, Limits.minimum(time), atMost, limit, interruptOnLoss);
  }

  public Terms withAtMost(Duration time) {
    return new Terms(lease, atLeast, Limits.lease("holdAtMost", time), limit, interruptOnLoss);
  }

  public Terms withLimit(int holders) {
    return new Terms(lease, atLeast, atMost, Limits.holders(holders), interruptOnLoss);
  }

  public Terms withInterrupt(boolean interrupt) {
    return new Terms(lease, atLeast, atMost, limit, interrupt);
  }

  public boolean isShared() {
    return limit > 1;
  }

  /** These terms, with the given maximum if they have none. It yields to a longer minimum. */
  public Terms withDefaultAtMost(Terms defaults) {
    return atMost != UNLIMITED || defaults.atMost == UNLIMITED
        ? this
        : new Terms(lease, atLeast, Math.max(atLeast, defaults.atMost), limit, interruptOnLoss);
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
