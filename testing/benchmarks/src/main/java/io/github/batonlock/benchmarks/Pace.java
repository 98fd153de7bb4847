package io.github.batonlock.benchmarks;

import java.time.Duration;

/**
 * How long a contest takes.
 *
 * @param warmUp how long each workload runs in one cycle of the warm-up
 * @param leadIn a run that is not counted, in which a workload's new clients connect
 */
record Pace(
    Duration warmUp,
    int fewestCycles,
    int mostCycles,
    Duration leadIn,
    int rounds,
    Duration round) {
  static final Pace QUICK = of(200, 1, 1, 200, 1, 300);

  /**
   * Warms up for a minute or more. On two cores the clients that use Netty keep getting faster for
   * up to 100 s, with plateaus on the way.
   */
  static final Pace REDIS = of(2000, 8, 16, 1000, 3, 4000);

  static final Pace SQL = of(1000, 4, 4, 500, 3, 2000);

  private static Pace of(int warmUp, int fewest, int most, int leadIn, int rounds, int round) {
    return new Pace(
        Duration.ofMillis(warmUp),
        fewest,
        most,
        Duration.ofMillis(leadIn),
        rounds,
        Duration.ofMillis(round));
  }
}
