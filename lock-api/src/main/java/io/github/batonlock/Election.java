package io.github.batonlock;

import io.github.batonlock.internal.engine.Candidate;

/**
 * One node's bid to lead, from {@link DistributedLock#lead}. It stands until it is closed, or its
 * {@link Locks} is. It is thread-safe.
 */
public final class Election implements AutoCloseable {
  private final Candidate candidate;

  Election(Candidate candidate) {
    this.candidate = candidate;
  }

  /**
   * Whether this node has a {@linkplain Lease#isValid valid} lease for its task. Does no I/O. It is
   * false from the moment of a loss or of {@link #close}, although the task may still be running.
   */
  public boolean isLeader() {
    return candidate.isLeader();
  }

  /**
   * Stops standing. If this node leads, it interrupts the task, waits for it to end however long
   * that takes, and then releases the lock. If the store does not answer within half a second, the
   * release goes on in the background.
   *
   * <p>Called from the task itself, it does not wait: the lock is released when the task ends.
   * Closing twice is harmless.
   */
  @Override
  public void close() {
    candidate.close();
  }

  @Override
  public String toString() {
    return "Election for '" + candidate.name() + "'";
  }
}
