package io.github.batonlock.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * What one run of a workload measured. Waits are in milliseconds.
 *
 * @param share the slowest thread's turns as a part of the fastest's
 * @param sections all that were run, including those that ended after the clock stopped
 * @param skipped the part of those that found the lock busy and did not wait
 */
record Score(
    double perSecond,
    double median,
    double p99,
    double worst,
    double share,
    double sections,
    double skipped) {
  static Score parse(String line) {
    double[] v = Arrays.stream(line.split(" ")).mapToDouble(Double::parseDouble).toArray();
    return new Score(v[0], v[1], v[2], v[3], v[4], v[5], v[6]);
  }

  /** The median of each figure, but the worst of the worst waits. */
  static Score over(List<Score> rounds) {
    return new Score(
        median(rounds, Score::perSecond),
        median(rounds, Score::median),
        median(rounds, Score::p99),
        rounds.stream().mapToDouble(Score::worst).max().orElseThrow(),
        median(rounds, Score::share),
        median(rounds, Score::sections),
        median(rounds, Score::skipped));
  }

  String line() {
    return perSecond + " " + median + " " + p99 + " " + worst + " " + share + " " + sections + " "
        + skipped;
  }

  private static double median(List<Score> rounds, ToDoubleFunction<Score> figure) {
    return rounds.stream().mapToDouble(figure).sorted().toArray()[rounds.size() / 2];
  }
}
