package io.github.batonlock.spring.internal.async;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockGroup;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.internal.Printable;
import io.github.batonlock.internal.ReentrantView;
import io.github.batonlock.spring.internal.CallObserver.Observed;
import io.github.batonlock.spring.internal.LockSet;
import io.github.batonlock.spring.internal.LockedInvocation;
import io.github.batonlock.spring.internal.async.LeaseScope.Held;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * One asynchronous call of a locked method, from its wait to its result. It is {@link
 * DistributedLock#callAsync} for one or several locks, with re-entry, and with leases that can be
 * kept beyond the call.
 *
 * <p>Each lease belongs to a {@link LeaseScope}, its <em>owner</em>. That is an enclosing call that
 * has the same lock, or the caller's transaction, or else a scope made for this call alone. The
 * call waits for its turn in each owner, takes the locks that the owners lack, and runs.
 */
public final class AsyncLockedCall<T extends @Nullable Object> {
  /**
   * What to lock. See {@link LockedInvocation} for {@code transactional}.
   *
   * @param turnWaiters counts the calls that wait for a turn, of which the engine knows nothing
   */
  public record Request(
      MethodInvocation invocation,
      LockSet locks,
      Duration waitFor,
      boolean transactional,
      AtomicInteger turnWaiters) {}

  /** What the call does. A method may throw where its stage could fail. */
  public interface Work<T extends @Nullable Object> {
    CompletionStage<T> locked(AsyncInvocation call) throws Throwable;

    CompletionStage<T> busy(LockTimeoutException timeout);
  }

  /** The transactions of the caller. */
  public interface Transactions {
    Transactions NONE = new Transactions() {};

    /** The scopes of all of them, suspended or not. The call enters a lock that one has. */
    default List<LeaseScope> scopes() {
      return List.of();
    }

    /** The scope of the last to end among those that the call can write in. It keeps the lock. */
    default @Nullable LeaseScope keeper() {
      return null;
    }

    /** Makes each that the call can write in check this lease. */
    default void checkBeforeCommit(Lease lease) {}
  }

  private record Part(DistributedLock lock, LeaseScope owner) {
    @Nullable Held held() {
      return owner.held(lock);
    }
  }

  private static final System.Logger LOG = System.getLogger("io.github.batonlock");

  private final String thread = Thread.currentThread().getName();
  private final Request request;
  private final @Nullable AsyncInvocation outer;
  private final Transactions transactions;
  private final List<Part> parts = new ArrayList<>();
  private final Set<LeaseScope> entered = new HashSet<>();
  private final Observed observed;
  private final Work<T> work;
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final CompletableFuture<Void> turnOver = new CompletableFuture<>();

  /** Settles the race between a grant and a cancellation. */
  private final AtomicBoolean waiting = new AtomicBoolean(true);

  /** Tells a result of the call from one that was set from outside. */
  private volatile boolean ended;

  private AsyncLockedCall(
      Request request,
      @Nullable AsyncInvocation outer,
      Transactions transactions,
      Observed observed,
      Work<T> work) {
    this.request = request;
    this.outer = outer;
    this.transactions = transactions;
    this.observed = observed;
    this.work = work;
  }

  /**
   * Starts the call. Completing the future from outside ends the wait, but not work that has begun.
   *
   * @param outer the locked call that is making this one
   * @param observed is ended after the release. If the caller has given up, it is ended after the
   *     wait or the work.
   */
  public static <T extends @Nullable Object> CompletableFuture<T> start(
      Request request,
      @Nullable AsyncInvocation outer,
      Transactions transactions,
      Observed observed,
      Work<T> work) {
    AsyncLockedCall<T> call = new AsyncLockedCall<>(request, outer, transactions, observed, work);
    call.enterOwners();
    call.awaitTurns(0, request.waitFor());
    return call.result;
  }

  /** The locks that no scope has yet all get the same owner. */
  private void enterOwners() {
    List<LeaseScope> around = new ArrayList<>(outer == null ? List.of() : outer.runningScopes());
    around.addAll(transactions.scopes());
    LeaseScope ofMissing = null;
    for (DistributedLock lock : request.locks().inOrder()) {
      LeaseScope owner = enterHolder(lock, around);
      if (owner == null) {
        ofMissing = ofMissing == null ? enterKeeper() : ofMissing;
        owner = ofMissing;
      }
      parts.add(new Part(lock, owner));
    }
  }

  private @Nullable LeaseScope enterHolder(DistributedLock lock, List<LeaseScope> around) {
    for (LeaseScope scope : around) {
      if (scope.held(lock) != null && enter(scope)) {
        return scope;
      }
    }
    return null;
  }

  private LeaseScope enterKeeper() {
    LeaseScope keeper = transactions.keeper();
    if (keeper == null || !enter(keeper)) {
      keeper = new LeaseScope();
      entered.add(keeper);
    }
    return keeper;
  }

  private boolean enter(LeaseScope scope) {
    return entered.contains(scope) || (scope.enter() && entered.add(scope));
  }

  /** In the order of the names, so that calls do not deadlock over their turns. */
  private void awaitTurns(int from, Duration left) {
    if (endWaitIfUpgrade()) { // Before any wait, or an upgrade could be reported as a busy lock.
      return;
    }
    for (int i = from; i < parts.size(); i++) {
      Part part = parts.get(i);
      int limit = ReentrantView.of(part.lock()).limit();
      CompletableFuture<Void> turn =
          part.owner().turns(part.lock()).queue(limit, !left.isZero(), turnOver);
      if (!turn.isDone()) {
        awaitTurn(turn, i, left);
        return;
      }
    }
    acquire(left);
  }

  private void awaitTurn(CompletableFuture<Void> turn, int part, Duration left) {
    long start = System.nanoTime();
    CompletableFuture<Void> inTime = turn.copy().orTimeout(NANOSECONDS.convert(left), NANOSECONDS);
    cancelWithResult(inTime);
    request.turnWaiters().incrementAndGet();
    // On another thread, or a queue of calls that end at once would overflow the stack.
    var unused =
        inTime.whenCompleteAsync(
            (begun, failure) -> {
              request.turnWaiters().decrementAndGet();
              if (failure == null) {
                Duration rest = left.minusNanos(System.nanoTime() - start);
                awaitTurns(part + 1, rest.isNegative() ? Duration.ZERO : rest);
              } else {
                endWait(failure instanceof TimeoutException ? noTurn(parts.get(part)) : failure);
              }
            });
  }

  /** The engine knows nothing of this wait, so its DEBUG line is written here. */
  private LockTimeoutException noTurn(Part part) {
    String name = part.lock().name();
    String busy =
        "still busy after "
            + request.waitFor().toMillis()
            + " ms. Another call inside the same @Locked method or transaction had its turn.";
    LOG.log(
        Level.DEBUG,
        () -> "The thread '" + Printable.of(thread) + "' skipped '" + name + "': " + busy);
    return new LockTimeoutException(name, part.lock() + " was " + busy);
  }

  /** Fails the call, and returns true, if it allows fewer holders than a lease that it enters. */
  private boolean endWaitIfUpgrade() {
    try {
      for (Part part : parts) {
        Held held = part.held();
        if (held != null) {
          ReentrantView.of(part.lock()).checkReentry(held.limit());
        }
      }
      return false;
    } catch (IllegalStateException upgrade) {
      endWait(upgrade);
      return true;
    }
  }

  private void acquire(Duration wait) {
    List<Part> missing = parts.stream().filter(part -> part.held() == null).toList();
    if (endWaitIfUpgrade()) { // A call before this one may have taken a lock meanwhile.
      return;
    }
    if (missing.isEmpty()) {
      run();
      return;
    }
    LeaseLostException lostAlready = lossOfEntered();
    if (lostAlready != null) {
      endWait(lostAlready);
      return;
    }
    CompletableFuture<Void> released = new CompletableFuture<>();
    var unused =
        hold(
                missing.stream().map(Part::lock).toList(),
                wait,
                leases -> granted(missing, leases, released))
            .handle(
                (lasted, failure) -> {
                  if (waiting.getAndSet(false)) {
                    LeaseLostException loss = lossOfEntered();
                    endWait(loss == null ? failure : loss);
                  }
                  return released.complete(null);
                });
  }

  /** Why a lease that the call enters instead of taking is no longer valid, if one is not. */
  private @Nullable LeaseLostException lossOfEntered() {
    try {
      parts.stream()
          .map(Part::held)
          .filter(Objects::nonNull)
          .forEach(held -> held.lease().ensureValid());
      return null;
    } catch (LeaseLostException loss) {
      return loss;
    }
  }

  /** Takes the locks, and releases them when the stage of {@code use} completes. */
  private CompletableFuture<?> hold(
      List<DistributedLock> locks,
      Duration wait,
      Function<List<Lease>, CompletionStage<Void>> use) {
    CompletableFuture<Void> holding =
        LockGroup.of(locks)
            .callAsync(
                wait,
                group -> use.apply(locks.stream().map(lock -> group.lease(lock.name())).toList()));
    cancelWithResult(holding);
    return holding;
  }

  /** The locks are released when the returned stage completes. */
  private CompletionStage<Void> granted(
      List<Part> taken, List<Lease> leases, CompletableFuture<Void> released) {
    if (lossOfEntered() != null) {
      return ReentrantView.of(taken.get(0).lock()).discardAll(leases); // The wait then ends in it.
    }
    if (!waiting.getAndSet(false)) {
      return completedFuture(null);
    }
    LeaseScope owner = taken.get(0).owner();
    for (int i = 0; i < taken.size(); i++) {
      DistributedLock lock = taken.get(i).lock();
      owner.keep(lock, new Held(leases.get(i), ReentrantView.of(lock).limit()), released);
    }
    run();
    return owner.ended();
  }

  private void endWait(Throwable failure) {
    CompletableFuture<Void> left = leaveOwners();
    if (unwrap(failure) instanceof LockTimeoutException timeout) {
      observed.busy();
      var unused = left.thenCompose(free -> work.busy(timeout)).whenComplete(this::complete);
    } else {
      complete(null, failure);
    }
  }

  private void run() {
    List<Held> held = parts.stream().map(part -> Objects.requireNonNull(part.held())).toList();
    List<Lease> leases = held.stream().map(Held::lease).toList();
    AsyncInvocation call = new AsyncInvocation(request, leases, outer, observed);
    for (int i = 0; i < parts.size(); i++) {
      DistributedLock lock = parts.get(i).lock();
      call.scope().keep(lock, held.get(i).enteredBy(lock), completedFuture(null));
    }
    leases.forEach(transactions::checkBeforeCommit);
    observed.acquired();
    CompletionStage<T> stage;
    try {
      leases.forEach(Lease::ensureValid);
      stage = result.isDone() ? result : work.locked(call);
    } catch (Throwable e) {
      stage = CompletableFuture.failedFuture(e);
    }
    var unused = stage.whenComplete((value, failure) -> finish(call, value, failure));
  }

  private void finish(AsyncInvocation call, @Nullable T value, @Nullable Throwable failure) {
    call.scope().leave();
    var unused =
        call.scope()
            .ended()
            .thenCompose(ended -> leaveOwners())
            .thenRun(() -> complete(value, withLoss(call, unwrap(failure))));
  }

  private CompletableFuture<Void> leaveOwners() {
    turnOver.complete(null);
    return CompletableFuture.allOf(
        entered.stream()
            .map(LeaseScope::leaveAndAwaitReleases)
            .toArray(CompletableFuture<?>[]::new));
  }

  /** The call's failure, given that of its work. The leases may have been released by now. */
  private static @Nullable Throwable withLoss(AsyncInvocation call, @Nullable Throwable failure) {
    LeaseLostException loss =
        call.leases().stream()
            .flatMap(lease -> LockedInvocation.lossOf(lease).stream())
            .findFirst()
            .orElse(null);
    if (loss != null) {
      if (call.hasCommitted()) {
        LockedInvocation.warnOfLossAfterCommit(loss);
      } else if (failure == null) {
        return loss;
      } else if (!(failure instanceof LeaseLostException)) {
        failure.addSuppressed(loss);
      }
    }
    return failure == null ? null : call.toThrow(failure);
  }

  private void complete(@Nullable T value, @Nullable Throwable failure) {
    ended = true;
    if (result.isDone()) {
      observed.cancelled();
    }
    observed.end(unwrap(failure));
    if (failure == null) {
      result.complete(value);
    } else {
      result.completeExceptionally(unwrap(failure));
    }
  }

  private void cancelWithResult(CompletableFuture<?> step) {
    var unused = result.handle((value, failure) -> !ended && step.cancel(false));
  }

  private static @Nullable Throwable unwrap(@Nullable Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }
}
