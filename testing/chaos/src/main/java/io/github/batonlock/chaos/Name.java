package io.github.batonlock.chaos;

import java.time.Duration;
import java.util.List;

/** The locks that workers take, each with a counter of its own. */
enum Name {
  A(1),
  B(1),
  C(2),
  /** Outlasts a failover, and is longer than a handed-over grant. */
  D(6);

  static final Duration LONGEST_LEASE = D.lease();

  private final int leaseSeconds;

  Name(int leaseSeconds) {
    this.leaseSeconds = leaseSeconds;
  }

  static Name inTurn(int turn) {
    List<Name> names = List.of(values());
    return names.get(turn % names.size());
  }

  Duration lease() {
    return Duration.ofSeconds(leaseSeconds);
  }

  String key() {
    return "lock:" + this;
  }
}
