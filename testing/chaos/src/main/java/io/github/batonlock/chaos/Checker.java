package io.github.batonlock.chaos;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.batonlock.chaos.History.Hold;
import io.github.batonlock.chaos.History.Loss;
import io.github.batonlock.chaos.History.Write;
import java.util.ArrayList;
import java.util.List;

/**
 * Judges a history. It uses none of Baton's code, and relies only on what a holder saw, so a slow
 * machine can hide an overlap from it but cannot make one up.
 */
final class Checker {
  private static final int MANY_CALLS = 100;

  /** A lease that a fault may have taken from Redis behind its holder's back. */
  private record Victim(Hold hold, Loss loss) {}

  private final History history;
  private final Verdict verdict = new Verdict();

  private Checker(History history) {
    this.history = history;
  }

  static Verdict check(History history) {
    Checker checker = new Checker(history);
    history.locks.forEach(checker::checkLock);
    history.holds.values().forEach(checker::checkLoss);
    new Progress(history, checker.verdict).check();
    checker.checkLeftovers();
    checker.checkWhole();
    return checker.verdict;
  }

  static boolean isFencingCounter(String key) {
    return key.endsWith("}fence");
  }

  private void checkLock(String name, History.Lock lock) {
    List<Hold> holds = history.holds.values().stream().filter(h -> h.name.equals(name)).toList();
    checkSuccession(holds.stream().sorted(comparingLong(hold -> hold.token)).toList());
    if (lock.lowestLimit() == 1) {
      checkCounter(name);
    }
    if (lock.highestLimit() > 1) {
      checkSharing(
          name,
          holds.stream().filter(Hold::isShared).sorted(comparingLong(hold -> hold.from)).toList());
    }
  }

  /**
   * Compares each lease with those of higher tokens that began before its holder had left, unless
   * both are shared.
   */
  private void checkSuccession(List<Hold> byToken) {
    long[] earliestFrom = new long[byToken.size() + 1];
    earliestFrom[byToken.size()] = Long.MAX_VALUE;
    for (int i = byToken.size() - 1; i >= 0; i--) {
      earliestFrom[i] = Math.min(earliestFrom[i + 1], byToken.get(i).from);
    }
    for (int i = 0; i < byToken.size(); i++) {
      Hold hold = byToken.get(i);
      if (i > 0 && byToken.get(i - 1).token == hold.token) {
        verdict.violated(Check.COUNTER, hold + " shares it with " + byToken.get(i - 1).process);
      }
      List<Hold> intruders = new ArrayList<>();
      for (int j = i + 1; earliestFrom[j] < hold.left(); j++) {
        Hold next = byToken.get(j);
        if (next.from < hold.left() && !(hold.isShared() && next.isShared())) {
          intruders.add(next);
        }
      }
      intruders.stream().filter(next -> next.from < hold.until).forEach(n -> overlap(hold, n));
      if (!intruders.isEmpty()) {
        checkTold(hold, intruders);
      }
    }
  }

  /** The valid leases only become more when one begins, so those are the moments to look at. */
  private void checkSharing(String name, List<Hold> byTime) {
    int sharedBefore = verdict.sharedGrants;
    List<Hold> valid = new ArrayList<>();
    for (Hold newest : byTime) {
      valid.add(newest);
      valid.removeIf(hold -> hold.until <= newest.from);
      if (valid.contains(newest) && valid.size() > 1) {
        verdict.sharedGrants++;
        checkRoom(valid, newest);
      }
    }
    if (verdict.sharedGrants == sharedBefore) {
      verdict.violated(Check.WHOLE, name + " was never shared");
    }
  }

  /** The leases that Redis cannot have lost must fit, whatever became of the others. */
  private void checkRoom(List<Hold> valid, Hold newest) {
    if (fit(valid)) {
      return;
    }
    List<Hold> kept = valid.stream().filter(hold -> !mayBeLostWhen(newest, hold)).toList();
    if (fit(kept)) {
      verdict.excusedExcess++;
    } else {
      verdict.violated(
          Check.SHARING,
          "%s began at %d, and made %d valid leases with the limits %s"
              .formatted(
                  newest, newest.from, kept.size(), kept.stream().map(h -> h.limit).toList()));
    }
  }

  private static boolean fit(List<Hold> together) {
    return together.stream().allMatch(hold -> together.size() <= hold.limit);
  }

  /** The excuse of {@link #victims}, for one of the leases that are valid as the newest begins. */
  private boolean mayBeLostWhen(Hold newest, Hold hold) {
    return history.losses.stream()
        .filter(loss -> loss.twoMasters() || !hold.equals(newest))
        .anyMatch(loss -> loss.start() <= newest.from && mayHaveTaken(loss, hold));
  }

  private void overlap(Hold earlier, Hold later) {
    long length =
        Math.min(earlier.until, Math.max(later.from, later.until))
            - Math.max(earlier.from, later.from);
    List<Victim> victims = victims(earlier, later);
    if (victims.isEmpty()) {
      verdict.violated(
          Check.EXCLUSION,
          "%s was valid at %d, %d ms after %s began"
              .formatted(
                  earlier, earlier.until, NANOSECONDS.toMillis(earlier.until - later.from), later));
    } else {
      verdict.overlaps.merge(victims.get(0).loss.kind(), 1, Integer::sum);
      verdict.longestOverlap = Math.max(verdict.longestOverlap, length);
    }
  }

  /**
   * The only excuse for two holders. The fault must have begun before the later one got in, and the
   * lease that it took must have been asked for before it ended, and have run out within one lease
   * of that end. With two masters, the lease on the doomed one may be the later.
   */
  private List<Victim> victims(Hold earlier, Hold later) {
    List<Victim> victims = new ArrayList<>();
    for (Loss loss : history.losses) {
      if (wasExposedTo(loss, earlier) && loss.start() <= later.from) {
        for (Hold hold : loss.twoMasters() ? List.of(earlier, later) : List.of(earlier)) {
          if (mayHaveTaken(loss, hold)) {
            victims.add(new Victim(hold, loss));
          }
        }
      }
    }
    return victims;
  }

  /** What the only replica has confirmed survives a failover to it. */
  private boolean mayHaveTaken(Loss loss, Hold hold) {
    return !history.replicated
        && wasExposedTo(loss, hold)
        && hold.until <= loss.end() + history.leaseOf(hold.name);
  }

  private static boolean wasExposedTo(Loss loss, Hold hold) {
    return loss.names().contains(hold.name) && hold.called <= loss.end();
  }

  private void checkTold(Hold hold, List<Hold> intruders) {
    verdict.displaced++;
    if (hold.releaseSaidLost || hold.wasTold()) {
      verdict.displacedAndTold++;
    } else if (diedInside(hold)) {
      verdict.displacedAndKilled++;
    } else if (leftUnanswered(hold)
        && intruders.stream().noneMatch(next -> victims(hold, next).isEmpty())) {
      verdict.leftUnanswered++;
    } else if (intruders.stream()
        .allMatch(next -> victims(hold, next).stream().anyMatch(this::isSettledBetweenMasters))) {
      verdict.leftBetweenMasters++;
    } else {
      verdict.violated(
          Check.TOLD, hold + " was displaced by " + intruders.get(0) + ", and never told");
    }
  }

  private boolean isSettledBetweenMasters(Victim victim) {
    Hold hold = victim.hold;
    return victim.loss.twoMasters()
        && (hold.releasing <= victim.loss.end()
            || hold.wasTold()
            || diedInside(hold)
            || leftUnanswered(hold));
  }

  private boolean diedInside(Hold hold) {
    return !hold.wasReleased() && history.killed.contains(hold.process);
  }

  /**
   * A "not yours" that comes after the lease's deadline says nothing, since the lock may just have
   * lapsed. No deadline is nearer than half a lease to the call that acquired.
   */
  private boolean leftUnanswered(Hold hold) {
    boolean maybeLate = hold.released - hold.called > history.leaseOf(hold.name) / 2;
    return hold.wasReleased()
        && (hold.storeAnswer.equals("none") || (hold.storeAnswer.equals("no") && maybeLate));
  }

  private void checkLoss(Hold hold) {
    List<Loss> suspects = history.losses.stream().filter(loss -> wasExposedTo(loss, hold)).toList();
    if (suspects.stream().anyMatch(loss -> loss.start() <= hold.left())) {
      verdict.exposed++;
    }
    if (hold.reason.equals("GONE") && suspects.stream().noneMatch(l -> l.start() <= hold.told)) {
      verdict.violated(Check.TRUE_LOSS, hold + " was reported gone at " + hold.told);
    }
    if (hold.releaseSaidLost && !hold.wasTold() && !history.killed.contains(hold.process)) {
      verdict.violated(Check.TOLD, hold + " was lost, and its listener never ran");
    }
    if (hold.wasTold() && hold.wasReleased() && !hold.releaseSaidLost) {
      verdict.violated(Check.TOLD, hold + " was lost, and its release said that it was kept");
    }
  }

  private void checkCounter(String name) {
    long value = 0;
    for (Write write : history.writes) {
      if (write.accepted() && write.name().equals(name)) {
        if (write.value() != value + 1) {
          verdict.violated(
              Check.COUNTER,
              "counter %s went from %d to %d under token %d"
                  .formatted(name, value, write.value(), write.token()));
        }
        value = write.value();
      }
    }
    if (value == 0) {
      verdict.violated(Check.WHOLE, "counter " + name + " accepted no write");
    }
  }

  private void checkLeftovers() {
    for (History.Key key : history.keys) {
      if (!isFencingCounter(key.key()) || key.millisLeft() < 0) {
        verdict.violated(
            Check.NO_KEY, key.key() + " is left, with " + key.millisLeft() + " ms to live");
      }
    }
    history.threads.forEach(thread -> verdict.violated(Check.NO_THREAD, thread + " is left"));
  }

  private void checkWhole() {
    history.errors.forEach(error -> verdict.violated(Check.WHOLE, error));
    history.started.stream()
        .filter(process -> !history.closed.contains(process) && !history.killed.contains(process))
        .forEach(process -> verdict.violated(Check.WHOLE, process + " did not close its Locks"));
    history.gaveUpByWay.forEach(
        (way, times) -> {
          if (times >= MANY_CALLS && !history.leasesByWay.containsKey(way)) {
            verdict.violated(Check.WHOLE, "no call of the kind " + way + " got a lock");
          }
        });
    if (!history.complete || history.calms.isEmpty()) {
      verdict.violated(Check.WHOLE, "the history stops before the end of the run");
    }
  }
}
