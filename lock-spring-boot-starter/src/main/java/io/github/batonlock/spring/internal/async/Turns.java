package io.github.batonlock.spring.internal.async;

import static io.github.batonlock.internal.ReentrantView.NO_LIMIT;
import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The queue of the calls that want one lock in one {@link LeaseScope}. They begin in order, and
 * overlap as their limits allow, as they would in the store. There are two exceptions.
 *
 * <ul>
 *   <li>If the scope holds one permit of a semaphore, calls run one at a time. The other permits
 *       may be in use elsewhere.
 *   <li>Until the scope has the lock, calls run one at a time, so that only one takes it. But
 *       readers that cannot wait for that answer each ask the store.
 * </ul>
 */
final class Turns {
  private static final int NOT_HELD = 0;

  private record Turn(int limit, boolean canWait, CompletableFuture<Void> begun) {}

  private final ReentrantLock mutex = new ReentrantLock();
  private final Set<Turn> waiting = new LinkedHashSet<>();
  private final Queue<Turn> running = new PriorityQueue<>(comparingInt(Turn::limit));
  private int heldLimit = NOT_HELD;

  /** Queues a turn, which lasts until {@code over}. The result completes when it may begin. */
  CompletableFuture<Void> queue(int limit, boolean canWait, CompletableFuture<Void> over) {
    Turn turn = new Turn(limit, canWait, new CompletableFuture<>());
    change(() -> waiting.add(turn));
    var unused = over.thenRun(() -> change(() -> end(turn)));
    return turn.begun();
  }

  /** Says that the scope has the lock, with this limit. */
  void held(int limit) {
    change(() -> heldLimit = limit);
  }

  private void end(Turn turn) {
    if (!waiting.remove(turn)) {
      running.remove(turn);
    }
  }

  private void change(Runnable change) {
    List<Turn> begun = new ArrayList<>();
    mutex.lock();
    try {
      change.run();
      for (Turn next : waiting) {
        if (!fits(next)) {
          if (heldLimit == NOT_HELD && next.limit() == NO_LIMIT) {
            continue; // A reader behind it may not be able to wait.
          }
          break;
        }
        running.add(next);
        begun.add(next);
      }
      begun.forEach(waiting::remove);
    } finally {
      mutex.unlock();
    }
    begun.forEach(turn -> turn.begun().complete(null));
  }

  private boolean fits(Turn turn) {
    Turn strictest = running.peek();
    if (strictest == null) {
      return true;
    }
    int limit = Math.min(turn.limit(), strictest.limit());
    return switch (heldLimit) {
      case NOT_HELD -> limit == NO_LIMIT && !turn.canWait();
      case 1, NO_LIMIT -> running.size() < limit;
      default -> false;
    };
  }
}
