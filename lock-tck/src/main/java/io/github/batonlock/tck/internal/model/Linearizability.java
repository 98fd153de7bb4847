package io.github.batonlock.tck.internal.model;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Checks a history of overlapping calls on one name. It is linearizable if the calls can be put in
 * an order in which the {@link LockModel} allows every answer.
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
    return holds(history, LockModel.free(slack));
  }

  /** For a history that starts on a name in this state. */
  public static boolean holds(List<Call> history, LockModel start) {
    return new Linearizability(history).search(0, start);
  }

  /**
   * Reduces a history that is not linearizable to the calls that show it. Only refused calls and
   * the last calls can be dropped. Any other call changed the store, and without it correct answers
   * would look wrong.
   */
  public static List<Call> shrink(List<Call> history, long slack) {
    List<Call> sorted = history.stream().sorted(Comparator.comparingLong(Call::sent)).toList();
    return Shrinking.smallest(
        Shrinking.sublistsOf(sorted), kept -> losesNoCause(sorted, kept) && !holds(kept, slack));
  }

  /**
   * Whether each dropped call that changed the store was sent after all the kept ones had ended.
   */
  private static boolean losesNoCause(List<Call> history, List<Call> kept) {
    return history.stream()
        .filter(call -> call.yes() && !kept.contains(call))
        .allMatch(dropped -> kept.stream().allMatch(call -> call.received() < dropped.sent()));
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
