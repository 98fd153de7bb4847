package io.github.batonlock.internal.engine;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The open elections of one {@code Locks}. */
final class Candidates {
  private final Waiting with;
  private final Lifetime lifetime;
  private final Set<Candidate> open = ConcurrentHashMap.newKeySet();

  Candidates(Waiting with, Lifetime lifetime) {
    this.with = with;
    this.lifetime = lifetime;
  }

  /** Does not block. Throws if the {@code Locks} is closed, or the store cannot grant the terms. */
  Candidate enter(String name, Terms terms, Candidate.Task task) {
    with.store().checkCanGrant(name, terms);
    Candidate candidate = new Candidate(name, terms, task, with, open::remove);
    open.add(candidate);
    if (lifetime.isClosed()) { // Only now, so that either this or the close sees the other.
      open.remove(candidate);
      throw Lifetime.closed();
    }
    candidate.stand();
    return candidate;
  }

  /** Ends all waits and interrupts all tasks. The lifetime must be closing. Does not block. */
  void stepDown() {
    open.forEach(Candidate::stepDown);
  }

  /**
   * Gives the tasks the grace in which to end and release. One that takes longer keeps its lock.
   */
  void awaitReleases() {
    List.copyOf(open).forEach(candidate -> candidate.awaitRelease(lifetime.graceEnd(0)));
    open.clear();
  }
}
