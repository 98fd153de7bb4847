package io.github.batonlock.chaos;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The locks that workers take. Each has a counter, which its exclusive holders add to. */
enum Name {
  A(1, 2, 1),
  B(1, 2, 1),
  C(2, 1, 1),
  /** Outlasts a failover, and is longer than a handed-over grant. */
  D(6, 1, 1),
  /** Readers and writers. */
  E(1, 2, 1, Integer.MAX_VALUE, Integer.MAX_VALUE),
  /** A semaphore whose holders disagree about its limit. */
  F(1, 2, 2, 3, 3, Integer.MAX_VALUE);

  static final Duration LONGEST_LEASE = D.lease();

  /** How many of each worker's threads use it. */
  final int threads;

  private final int leaseSeconds;

  @SuppressWarnings("ImmutableEnumChecker") // List.of makes it immutable.
  private final List<Integer> limits;

  Name(int leaseSeconds, int threads, Integer... limits) {
    this.leaseSeconds = leaseSeconds;
    this.threads = threads;
    this.limits = List.of(limits);
  }

  static Name inTurn(int turn) {
    List<Name> names = List.of(values());
    return names.get(turn % names.size());
  }

  Duration lease() {
    return Duration.ofSeconds(leaseSeconds);
  }

  int someLimit(Random random) {
    return limits.get(random.nextInt(limits.size()));
  }

  int lowestLimit() {
    return Collections.min(limits);
  }

  int highestLimit() {
    return Collections.max(limits);
  }

  String key() {
    return "lock:" + this;
  }
}
