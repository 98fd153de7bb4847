package io.github.batonlock.internal.engine;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.engine.QueuedRequest.Kind;
import io.github.batonlock.internal.time.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The requests for one server that Baton's own threads send. A bounded number are in flight, and
 * this class decides which goes next. Urgent ones go first. Asks go before polls, which get one
 * turn in four. A poll that is waiting becomes an ask if there is news of its lock. Each kind goes
 * in order, but for three rules:
 *
 * <ul>
 *   <li>While the server is silent, each request takes a whole timeout, and a long queue would take
 *       minutes. So if one fails and no other was answered meanwhile, all that wait fail with it.
 *   <li>An ask or a poll that has waited for a whole timeout fails too.
 *   <li>If callers give up while their asks or polls wait, the oldest is always the next to be
 *       given up, and its grant would be wasted. So the newest go first for a while, unless what
 *       was given up is a place in the store's queue.
 * </ul>
 */
final class ServerQueue {
  private static final long NEWEST_FIRST_FOR = SECONDS.toNanos(1);

  /** While the newest go first, one turn in this many is still the oldest's. */
  private static final int OLDEST_EVERY = 8;

  private static final int POLL_EVERY = 4;

  private record Entry(QueuedRequest request, long since, long number) {}

  private enum Outcome {
    ANSWERED,
    FAILED,
    GIVEN_UP
  }

  private final StoreGateway store;
  private final Scheduler scheduler;
  private final int mostWorkers;
  private final Guard guard = new Guard();
  private final Deque<QueuedRequest> urgent = new ArrayDeque<>();
  private final Lane asks = new Lane();
  private final Lane polls = new Lane();
  private int workers;
  private long answers;
  private long turns;

  ServerQueue(StoreGateway store, Scheduler scheduler, int mostWorkers) {
    this.mostWorkers = mostWorkers;
    this.store = store;
    this.scheduler = scheduler;
  }

  /** Does not block. */
  void submit(QueuedRequest request) {
    guard.run(
        () -> {
          if (workers < mostWorkers) {
            workers++;
            guard.afterwards(() -> scheduler.request(() -> work(request)));
          } else if (request.kind() == Kind.URGENT) {
            urgent.add(request);
          } else {
            laneOf(request.kind()).add(request);
          }
        });
  }

  void promote(QueuedRequest request) {
    guard.run(
        () -> {
          if (polls.remove(request)) {
            asks.add(request);
          }
        });
  }

  private void work(QueuedRequest first) {
    for (QueuedRequest request = first; request != null; ) {
      Kind kind = request.kind(); // Once it is sent, the request may be used again as another kind.
      Outcome outcome = send(request);
      request = guard.<@Nullable QueuedRequest>get(() -> next(kind, outcome));
    }
  }

  private Outcome send(QueuedRequest request) {
    long answersBefore = guard.get(() -> answers);
    try {
      return request.send() ? Outcome.ANSWERED : Outcome.GIVEN_UP;
    } catch (RuntimeException | Error e) {
      LockStoreException failure = Failures.of(e);
      request.failed(failure);
      guard.run(() -> dropAllIfSilent(answersBefore, failure));
      return Outcome.FAILED;
    }
  }

  /** Null ends the worker. */
  private @Nullable QueuedRequest next(Kind previous, Outcome outcome) {
    answers += outcome == Outcome.ANSWERED ? 1 : 0;
    asks.dropLate();
    polls.dropLate();
    if (!urgent.isEmpty()) {
      return urgent.remove();
    }
    if (outcome == Outcome.GIVEN_UP && previous != Kind.URGENT && !laneOf(previous).isEmpty()) {
      return laneOf(previous).replaceGivenUp(previous);
    }
    if (!polls.isEmpty() && (asks.isEmpty() || ++turns % POLL_EVERY == 0)) {
      return polls.next();
    }
    if (asks.isEmpty()) {
      workers--;
      return null;
    }
    return asks.next();
  }

  private Lane laneOf(Kind kind) {
    return kind == Kind.ASK ? asks : polls;
  }

  private void dropAllIfSilent(long answersBefore, LockStoreException failure) {
    if (answers != answersBefore || !Failures.mayPass(failure) || !store.needsPolling()) {
      return; // Where places do not poll, a dropped one would never ask again.
    }
    List<QueuedRequest> all = new ArrayList<>(urgent);
    urgent.clear();
    asks.drainTo(all);
    polls.drainTo(all);
    drop(all, "the requests ahead of it failed: " + failure.getMessage(), failure);
  }

  private void drop(List<QueuedRequest> requests, String reason, @Nullable Throwable cause) {
    if (!requests.isEmpty()) {
      guard.afterwards(
          () -> {
            var notSent = new StoreUnavailableException("Not sent, because " + reason, cause);
            requests.forEach(request -> request.dropped(notSent));
          });
    }
  }

  /** The asks or the polls that wait for their turn. Used under the guard. */
  private final class Lane {
    // Not a deque, from whose middle thousands of promotions would each take a search.
    private final NavigableSet<Entry> waiting = new TreeSet<>(comparingLong(Entry::number));
    private final Map<QueuedRequest, Entry> byRequest = new HashMap<>();
    private long added;
    private long newestFirstUntil = Long.MIN_VALUE;
    private long taken;

    boolean isEmpty() {
      return waiting.isEmpty();
    }

    void add(QueuedRequest request) {
      Entry entry = new Entry(request, scheduler.now(), added++);
      waiting.add(entry);
      byRequest.put(request, entry);
    }

    boolean remove(QueuedRequest request) {
      Entry entry = byRequest.remove(request);
      return entry != null && waiting.remove(entry);
    }

    QueuedRequest next() {
      boolean newest = scheduler.now() < newestFirstUntil && ++taken % OLDEST_EVERY != 0;
      return take(newest ? waiting.last() : waiting.first());
    }

    /** A request that sent nothing has not used up its lane's turn. */
    QueuedRequest replaceGivenUp(Kind kind) {
      // Places in the store's queue get their grants by hand-over, and lapse if they miss turns.
      if (kind != Kind.KEEP_PLACE) {
        newestFirstUntil = scheduler.now() + NEWEST_FIRST_FOR;
      }
      return take(waiting.first());
    }

    void drainTo(List<QueuedRequest> requests) {
      waiting.forEach(each -> requests.add(each.request));
      waiting.clear();
      byRequest.clear();
    }

    void dropLate() {
      if (!isOldestLate()) {
        return;
      }
      List<QueuedRequest> late = new ArrayList<>();
      while (isOldestLate()) {
        late.add(take(waiting.first()));
      }
      long millis = NANOSECONDS.toMillis(store.timeout());
      drop(
          late,
          "the store was busy with this client's other requests for " + millis + " ms.",
          null);
    }

    private QueuedRequest take(Entry entry) {
      remove(entry.request);
      return entry.request;
    }

    private boolean isOldestLate() {
      return !waiting.isEmpty()
          && store.needsPolling()
          && scheduler.now() - waiting.first().since >= store.timeout();
    }
  }
}
