package io.github.batonlock.tck.internal.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Searches for an order of overlapping calls on one name in which the {@link LockModel} allows all.
 */
public final class Linearizability {
  private final List<Call> calls;
  private final Set<Position> deadEnds = new HashSet<>();

  private record Position(long placed, LockModel model) {}

  private Linearizability(List<Call> calls) {
    if (calls.size() >= Long.SIZE) {
      throw new IllegalArgumentException("A history has at most 63 calls, not " + calls.size());
    }
    this.calls = calls;
  }

  public static boolean holds(List<Call> history, long slack) {
    return new Linearizability(history).search(0, LockModel.free(slack));
  }

  /**
   * Drops the calls that a bad history stays bad without. Only refusals and its tail can go: the
   * rest changed the store, and without them good calls would look bad.
   */
  public static List<Call> shrink(List<Call> history, long slack) {
    List<Call> kept = new ArrayList<>(history);
    kept.sort(Comparator.comparingLong(Call::sent));
    for (int i = kept.size() - 1; i >= 0; i--) {
      List<Call> without = new ArrayList<>(kept);
      Call dropped = without.remove(i);
      boolean last = without.stream().allMatch(call -> call.received() < dropped.sent());
      if ((last || !dropped.yes()) && !holds(without, slack)) {
        kept = without;
      }
    }
    return kept;
  }

  private boolean search(long placed, LockModel model) {
    if (Long.bitCount(placed) == calls.size()) {
      return true;
    }
    if (!deadEnds.add(new Position(placed, model))) {
      return false;
    }
    long firstEnd = Long.MAX_VALUE;
    for (int i = 0; i < calls.size(); i++) {
      if ((placed & (1L << i)) == 0) {
        firstEnd = Math.min(firstEnd, calls.get(i).received());
      }
    }
    for (int i = 0; i < calls.size(); i++) {
      Call call = calls.get(i);
      boolean mayBeNext = (placed & (1L << i)) == 0 && call.sent() <= firstEnd;
      if (mayBeNext
          && model.violation(call) == null
          && search(placed | (1L << i), model.after(call))) {
        return true;
      }
    }
    return false;
  }
}
