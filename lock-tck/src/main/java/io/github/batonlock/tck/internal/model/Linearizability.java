package io.github.batonlock.tck.internal.model;

import java.util.ArrayList;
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

  private final boolean withTokens;
  private final List<Call> order = new ArrayList<>();
  private List<Call> longest = List.of();

  private record Position(long placed, LockModel model) {}

  private Linearizability(List<Call> calls, boolean withTokens) {
    if (calls.size() >= Long.SIZE) {
      throw new IllegalArgumentException("A history has at most 63 calls, not " + calls.size());
    }
    this.calls = calls.stream().sorted(Comparator.comparingLong(Call::received)).toList();
    this.withTokens = withTokens;
  }

  public static boolean holds(List<Call> history, long slack) {
    return new Linearizability(history, true).search(0, LockModel.free(slack));
  }

  /**
   * Orders the calls so that the model allows every answer. If it cannot, the order is one in which
   * only tokens are wrong, or else the longest that works followed by a call that does not fit.
   */
  public static List<Call> bestOrder(List<Call> history, LockModel start) {
    Linearizability strict = new Linearizability(history, true);
    if (strict.search(0, start)) {
      return strict.order;
    }
    Linearizability lenient = new Linearizability(history, false);
    return lenient.search(0, start) ? lenient.order : lenient.longest;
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
      if ((placed & (1L << i)) == 0 && call.sent() <= firstEnd) {
        order.add(call);
        if (model.violation(call) == null || (!withTokens && model.isOnlyTheTokenWrong(call))) {
          if (search(placed | (1L << i), model.after(call))) {
            return true;
          }
        } else if (order.size() > longest.size()) {
          longest = List.copyOf(order);
        }
        order.remove(order.size() - 1);
      }
    }
    return false;
  }
}
