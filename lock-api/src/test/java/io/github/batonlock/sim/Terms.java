package io.github.batonlock.sim;

import static io.github.batonlock.sim.World.NEVER;
import static java.time.Duration.ofNanos;

import io.github.batonlock.DistributedLock;

/** What a caller asks of a lock, and so what the judge holds its lease to. */
record Terms(long atLeast, long atMost, int limit) {
  static final int ANY_NUMBER = Integer.MAX_VALUE;

  static Terms sharedBy(int limit) {
    return new Terms(0, NEVER, limit);
  }

  DistributedLock applyTo(DistributedLock plain) {
    DistributedLock lock = plain.holdAtLeast(ofNanos(atLeast)).sharedBy(limit);
    return atMost == NEVER ? lock : lock.holdAtMost(ofNanos(atMost));
  }
}
