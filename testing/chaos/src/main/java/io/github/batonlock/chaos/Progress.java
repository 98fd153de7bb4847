package io.github.batonlock.chaos;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.chaos.History.Calm;
import io.github.batonlock.chaos.History.Hold;
import java.util.List;
import java.util.Set;

/** The {@link Checker}'s demands that work gets done. Unlike the others, they depend on time. */
final class Progress {
  /** A waiter repeats its request about once a second, and may need one to see a lock lapse. */
  static final long NEXT_REQUEST = SECONDS.toNanos(1);

  static final int TURNS_OF_A_CROWD = 20;

  /** The turns' own sections last 0.4 s of this. */
  private static final long TIME_FOR_THOSE_TURNS = SECONDS.toNanos(2);

  private final History history;
  private final Verdict verdict;

  Progress(History history, Verdict verdict) {
    this.history = history;
    this.verdict = verdict;
  }

  void check() {
    for (String name : history.locks.keySet()) {
      if (!history.grouped.contains(name)) {
        checkIdle(Set.of(name), timeToResume(name));
      }
    }
    // A group keeps its first lock while it waits for its second, and no holder shows for that.
    history.grouped.stream()
        .mapToLong(this::timeToResume)
        .max()
        .ifPresent(forOne -> checkIdle(history.grouped, 2 * forOne));
    history.crowded.forEach(this::checkCrowd);
    history.calms.forEach(this::checkEveryWorkerResumed);
    history.lateCalls.forEach(call -> verdict.violated(Check.ON_TIME, call + ", had not returned"));
  }

  private long timeToResume(String name) {
    return history.leaseOf(name) + NEXT_REQUEST;
  }

  private void checkIdle(Set<String> names, long allowed) {
    String label = String.join("", names);
    List<Hold> byTime = holdsOn(names);
    for (Calm calm : history.calms) {
      long idle = longestIdle(byTime, calm);
      verdict.longestIdle.merge(label, idle, Math::max);
      if (idle > allowed) {
        verdict.violated(
            Check.RESUMES,
            "nobody held %s for %d ms of the calm from %d"
                .formatted(label, NANOSECONDS.toMillis(idle), calm.start()));
      }
    }
  }

  private static long longestIdle(List<Hold> byTime, Calm calm) {
    long idleSince = calm.start();
    long idle = 0;
    for (Hold hold : byTime) {
      if (hold.from < calm.end() && hold.until > idleSince) {
        idle = Math.max(idle, hold.from - idleSince);
        idleSince = hold.until;
      }
    }
    return Math.max(idle, calm.end() - idleSince);
  }

  /** A lock that its waiters' giving up has all but stopped still has a holder now and then. */
  private void checkCrowd(String name) {
    List<Hold> byTime = holdsOn(Set.of(name));
    for (Calm calm : history.calms) {
      long due = calm.start() + timeToResume(name) + TIME_FOR_THOSE_TURNS;
      List<Hold> turns =
          byTime.stream()
              .filter(hold -> calm.start() <= hold.until && hold.from <= due)
              .limit(TURNS_OF_A_CROWD)
              .toList();
      if (turns.size() < TURNS_OF_A_CROWD) {
        verdict.violated(
            Check.RESUMES,
            "the crowd on %s got only %d turns in the calm from %d"
                .formatted(name, turns.size(), calm.start()));
      } else {
        long took = turns.get(TURNS_OF_A_CROWD - 1).from - calm.start();
        verdict.slowestCrowd = Math.max(verdict.slowestCrowd, took);
      }
    }
  }

  private void checkEveryWorkerResumed(Calm calm) {
    for (String process : calm.processes()) {
      if (history.holds.values().stream()
          .filter(hold -> hold.process.equals(process))
          .noneMatch(hold -> calm.start() <= hold.until && hold.from <= calm.end())) {
        verdict.violated(Check.RESUMES, process + " got no lock in the calm from " + calm.start());
      }
    }
  }

  private List<Hold> holdsOn(Set<String> names) {
    return history.holds.values().stream()
        .filter(hold -> names.contains(hold.name))
        .sorted(comparingLong(hold -> hold.from))
        .toList();
  }
}
