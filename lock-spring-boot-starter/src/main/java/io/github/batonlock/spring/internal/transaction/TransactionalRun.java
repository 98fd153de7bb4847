package io.github.batonlock.spring.internal.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.reactor.internal.LockedFlux;
import io.github.batonlock.reactor.internal.Section;
import io.github.batonlock.spring.internal.async.AsyncInvocation;
import io.github.batonlock.spring.internal.async.LeaseScope;
import io.github.batonlock.spring.internal.transaction.CallersTransactions.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.reactive.TransactionSynchronization;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * One subscription to a transactional publisher of Spring's, seen from just outside it and from
 * just inside. It makes sure that Baton learns when a transaction that matters to a lock has ended.
 *
 * <p>A cancelled publisher is silent, while its commit or rollback goes on. Synchronizations do not
 * fill that gap: Spring skips them for a transaction that is cancelled while it is suspended. So
 * where a lock is involved, a cancellation does not reach Spring. It cancels the work inside and
 * ends it with an error. Spring then rolls back, innermost transaction first, and signals the end.
 */
final class TransactionalRun<T> extends Operators.DeferredSubscription
    implements CoreSubscriber<T> {
  /**
   * How long a cancelled run may take to begin, so that it can roll back in order. After that it is
   * probably waiting for a connection, which may never come while the lock is held.
   */
  private static final long BEGIN_GRACE_MILLIS = 1000;

  private final CoreSubscriber<? super T> subscriber;
  private final @Nullable TransactionManager manager;
  private final Context context;
  private final @Nullable TransactionalRun<?> outer;
  private final @Nullable Set<TransactionSynchronization> synchronizationsBefore;

  /** The runs inside this one enter it. */
  private final LeaseScope innerRuns = new LeaseScope();

  /** The locked calls and the run around this one, which cannot end before it does. */
  private final List<LeaseScope> entered = new ArrayList<>();

  private final AtomicBoolean hasWork = new AtomicBoolean();
  private final AtomicBoolean left = new AtomicBoolean();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile boolean involvesLock;

  /** Null until the work starts, and if this run joined the transaction around it. */
  private volatile @Nullable Level level;

  private TransactionalRun(
      CoreSubscriber<? super T> subscriber, @Nullable TransactionManager manager) {
    Context around = subscriber.currentContext();
    this.subscriber = subscriber;
    this.manager = manager;
    this.context = around.put(TransactionalRun.class, this);
    this.outer = of(around);
    this.synchronizationsBefore = OpenReactiveTransaction.synchronizationsOf(around);
    AsyncInvocation call = around.getOrDefault(AsyncInvocation.class, null);
    if (call != null) {
      call.runningScopes().stream().filter(LeaseScope::enter).forEach(entered::add);
      involvesLock = true;
    }
    if (outer != null && outer.innerRuns.enter()) {
      entered.add(outer.innerRuns);
    }
  }

  /** Wraps Spring's publisher, whose work has to be wrapped by {@link #inside}. */
  static <T> Flux<T> around(Flux<T> transactional, @Nullable TransactionManager manager) {
    return new Flux<T>() {
      @Override
      public void subscribe(CoreSubscriber<? super T> subscriber) {
        new TransactionalRun<T>(subscriber, manager).start(transactional);
      }
    };
  }

  /**
   * Wraps the work, which Spring subscribes to once the transaction has begun.
   *
   * @param ownedByCall whether the transaction is that of the innermost locked method
   */
  static <T> Flux<T> inside(Supplier<? extends Publisher<T>> work, boolean ownedByCall) {
    return LockedFlux.of(
        section -> {
          TransactionalRun<?> run = of(section.currentContext());
          // Outer advice that proceeds twice with one invocation can get here without a new run.
          return run == null || run.hasWork.getAndSet(true)
              ? section.run(work)
              : run.runWork(section, work, ownedByCall);
        });
  }

  /** Tells the runs around a locked call that their transactions may come to hold its lock. */
  static void involveLock(ContextView context) {
    for (TransactionalRun<?> run = of(context); run != null; run = run.outer) {
      run.involvesLock = true;
    }
  }

  /** What the runs around a call have begun or suspended, innermost first. */
  static List<Level> levelsAround(ContextView context) {
    List<Level> levels = new ArrayList<>();
    for (TransactionalRun<?> run = of(context); run != null; run = run.outer) {
      Level level = run.level;
      if (level != null) {
        levels.add(level);
        Optional.ofNullable(run.synchronizationsBefore)
            .map(OpenReactiveTransaction::unseenAmong)
            .ifPresent(suspended -> levels.add(new Level(null, suspended)));
      }
    }
    return levels;
  }

  private static @Nullable TransactionalRun<?> of(ContextView context) {
    return context.getOrDefault(TransactionalRun.class, null);
  }

  private @Nullable OpenReactiveTransaction begun() {
    Level own = level;
    return own == null ? null : own.transaction();
  }

  private boolean involvesLock() {
    return involvesLock || (outer != null && outer.involvesLock());
  }

  private void start(Flux<T> transactional) {
    subscriber.onSubscribe(this);
    if (stopped.isDone()) {
      leave(); // The transaction around this one may be rolling back already.
    } else {
      transactional.subscribe(this);
    }
  }

  private <W> CompletableFuture<?> runWork(
      Section<W> section, Supplier<? extends Publisher<W>> work, boolean ownedByCall) {
    ContextView inside = section.currentContext();
    // Spring makes a new set for each transaction that it begins.
    if (OpenReactiveTransaction.synchronizationsOf(inside) != synchronizationsBefore) {
      level = new Level(manager, OpenReactiveTransaction.begin(inside, ownedByCall));
    }
    var unusedStop = stopped.thenRun(() -> section.abort(new Stopped()));
    CompletableFuture<Void> ended = new CompletableFuture<>();
    var unused =
        section
            .run(work)
            .handle((done, failure) -> Optional.ofNullable(failure))
            .thenCompose(
                failure -> awaitInnerRuns().thenRun(() -> endWork(ended, failure.orElse(null))));
    return ended;
  }

  /** Until a cancelled inner transaction has ended, Spring would take it for this one. */
  private CompletableFuture<Void> awaitInnerRuns() {
    innerRuns.leave();
    return involvesLock() ? innerRuns.ended() : completedFuture(null);
  }

  private void endWork(CompletableFuture<Void> ended, @Nullable Throwable failure) {
    OpenReactiveTransaction transaction = begun();
    if (transaction != null) {
      transaction.workEnded(failure instanceof Stopped cancellation ? cancellation : null);
    }
    if (failure == null) {
      ended.complete(null);
    } else {
      ended.completeExceptionally(failure);
    }
  }

  @Override
  public void cancel() {
    if (!involvesLock()) {
      cancelInSpring();
    } else if (stopped.complete(null)) {
      request(Long.MAX_VALUE); // Spring may hold back its end until a last item is taken.
      if (!hasWork.get()) {
        if (outer == null) {
          leave(); // No work will start, and no transaction waits for this one.
        }
        Schedulers.parallel()
            .schedule(this::giveUpIfNotBegun, BEGIN_GRACE_MILLIS, TimeUnit.MILLISECONDS);
      }
    }
  }

  /** Work that arrives just now finds the run stopped, and does not start. */
  private void giveUpIfNotBegun() {
    if (!hasWork.get()) {
      cancelInSpring();
    }
  }

  private void cancelInSpring() {
    super.cancel();
    leave();
  }

  @Override
  public Context currentContext() {
    return context;
  }

  @Override
  public void onSubscribe(Subscription spring) {
    set(spring);
  }

  @Override
  public void onNext(T item) {
    if (stopped.isDone()) {
      Operators.onDiscard(item, context);
    } else {
      subscriber.onNext(item);
    }
  }

  @Override
  public void onError(Throwable failure) {
    end(() -> subscriber.onError(failure));
    // A loss has been logged already.
    if (stopped.isDone()
        && !(failure instanceof Stopped || failure instanceof LeaseLostException)) {
      Operators.onErrorDropped(failure, context);
    }
  }

  @Override
  public void onComplete() {
    end(subscriber::onComplete);
  }

  private void end(Runnable signal) {
    OpenReactiveTransaction transaction = begun();
    CompletableFuture<Void> released =
        transaction == null ? completedFuture(null) : transaction.end();
    var unused =
        released.thenRun(
            () -> {
              leave();
              if (!stopped.isDone()) {
                signal.run();
              }
            });
  }

  private void leave() {
    if (!left.getAndSet(true)) {
      entered.forEach(LeaseScope::leave);
    }
  }

  /**
   * Ends the work of a cancelled run, and only Spring's transaction sees it. It is an {@code
   * Error}, because {@code noRollbackFor} could match an exception.
   */
  @SuppressWarnings("serial")
  private static final class Stopped extends Error {
    Stopped() {
      super("The transaction's subscriber has cancelled.", null, true, false);
    }
  }
}
