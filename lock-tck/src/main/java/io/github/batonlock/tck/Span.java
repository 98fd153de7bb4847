package io.github.batonlock.tck;

/** A length of time in a script. Its ticks grow when the machine turns out to be slow. */
record Span(double ticks, long fixed, boolean withSlack) {
  static final Span SHORT = ticks(1);
  static final Span LONG = millis(Trial.LONG);

  /** Time enough for a lease of one tick to be surely over. */
  static final Span PAST_SHORT = ticks(1.5).plusSlack();

  static Span ticks(double ticks) {
    return new Span(ticks, 0, false);
  }

  static Span millis(long millis) {
    return new Span(0, millis, false);
  }

  Span plusSlack() {
    return new Span(ticks, fixed, true);
  }

  long in(Trial trial) {
    return Math.round(ticks * trial.tick) + fixed + (withSlack ? trial.subject.slack : 0);
  }
}
