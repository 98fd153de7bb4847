package io.github.batonlock.chaos;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The locks that workers take. Each has a counter, which its exclusive holders add to. */
enum Name {
  A(Use.ALONE, 1, 2, 1),
  B(Use.ALONE, 1, 2, 1),
  C(Use.ALONE, 2, 1, 1),
  /** Outlasts a failover, and is longer than a handed-over grant. */
  D(Use.ALONE, 6, 1, 1),
  /** Readers and writers. */
  E(Use.ALONE, 1, 2, 1, Integer.MAX_VALUE, Integer.MAX_VALUE),
  /** A semaphore whose holders disagree about its limit. */
  F(Use.ALONE, 1, 2, 2, 3, 3, Integer.MAX_VALUE),
  G(Use.GROUPED, 1, 1, 1),
  H(Use.GROUPED, 1, 1, 1),
  I(Use.GROUPED, 1, 1, 1),
  J(Use.CROWDED, 1, 3, 1, 1, Integer.MAX_VALUE);

  enum Use {
    ALONE,
    /** Only ever taken together with another name of this use. */
    GROUPED,
    /** Asked for many times a second, by callers who give up after about one section's time. */
    CROWDED
  }

  static final Duration LONGEST_LEASE = D.lease();

  final Use use;

  /** How many of each worker's threads use it. */
  final int threads;

  private final int leaseSeconds;

  @SuppressWarnings("ImmutableEnumChecker") // List.of makes it immutable.
  private final List<Integer> limits;

  Name(Use use, int leaseSeconds, int threads, Integer... limits) {
    this.use = use;
    this.leaseSeconds = leaseSeconds;
    this.threads = threads;
    this.limits = List.of(limits);
  }

  static Name inTurn(int turn) {
    List<Name> names = List.of(values());
    return names.get(turn % names.size());
  }

  static List<Name> withUse(Use use) {
    return Arrays.stream(values()).filter(name -> name.use == use).toList();
  }

  Duration lease() {
    return Duration.ofSeconds(leaseSeconds);
  }

  int someLimit(Random random) {
    return limits.get(random.nextInt(limits.size()));
  }

  long someWaitMillis(Random random) {
    return use == Use.CROWDED ? random.nextLong(5, 80) : random.nextLong(20, 3_000);
  }

  /** Few sections outlast the lease, but they fill about half of the time. A crowd has none. */
  long someSectionMillis(Random random) {
    if (use == Use.CROWDED) {
      return random.nextLong(20);
    }
    long lease = lease().toMillis();
    return random.nextLong(lease) < 30 ? lease + random.nextLong(lease / 2) : random.nextLong(90);
  }

  long somePauseMillis(Random random) {
    return random.nextLong(use == Use.CROWDED ? 30 : 400);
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
