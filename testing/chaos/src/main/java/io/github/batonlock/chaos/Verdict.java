package io.github.batonlock.chaos;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the checker found. */
final class Verdict {
  final Map<Check, List<String>> violations = new EnumMap<>(Check.class);

  /** Pairs of leases that were valid together, or out of token order, by the fault to blame. */
  final Map<String, Integer> overlaps = new TreeMap<>();

  long longestOverlap;

  /** Shared leases that began while another was valid. */
  int sharedGrants;

  /** Of those, the ones that were too many, with a loss of data to blame. */
  int excusedExcess;

  /** Leases that a loss of data could have excused. Any overlap of the others is a violation. */
  int exposed;

  int displaced;
  int displacedAndTold;
  int displacedAndKilled;

  /** Displaced by a loss of data, and released without an answer from Redis in time. */
  int leftUnanswered;

  /** Overlapped while there were two masters, and was never refused by the one that it used. */
  int leftBetweenMasters;

  /**
   * By name, or by the names of groups, the longest time without a valid holder while no fault was
   * in force.
   */
  final Map<String, Long> longestIdle = new TreeMap<>();

  /** The longest that a crowd took for its turns, from the start of a calm. */
  long slowestCrowd;

  void violated(Check check, String how) {
    violations.computeIfAbsent(check, unused -> new ArrayList<>()).add(how);
  }
}
