package io.github.batonlock.tck;

/** The kit's monotonic clock. Moments are in nanoseconds, and lengths of time in milliseconds. */
final class Time {
  private static final long ORIGIN = System.nanoTime();

  private Time() {}

  static long now() {
    return System.nanoTime() - ORIGIN;
  }

  static long in(long millis) {
    return now() + nanos(millis);
  }

  static long nanos(long millis) {
    return millis * 1_000_000;
  }

  static long millis(long nanos) {
    return nanos / 1_000_000;
  }
}
