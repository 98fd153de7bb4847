package io.github.batonlock.tck.internal.model;

/** The kit's monotonic clock. Moments are in nanoseconds, and lengths of time in milliseconds. */
public final class Time {
  private static final long ORIGIN = System.nanoTime();

  private Time() {}

  public static long now() {
    return System.nanoTime() - ORIGIN;
  }

  public static long in(long millis) {
    return now() + nanos(millis);
  }

  public static long nanos(long millis) {
    return millis * 1_000_000;
  }

  public static long millis(long nanos) {
    return nanos / 1_000_000;
  }
}
