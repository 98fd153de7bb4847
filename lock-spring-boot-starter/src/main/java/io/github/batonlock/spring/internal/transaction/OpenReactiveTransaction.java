package io.github.batonlock.spring.internal.transaction;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.spring.internal.LockedInvocation;
import io.github.batonlock.spring.internal.async.AsyncInvocation;
import io.github.batonlock.spring.internal.async.LeaseScope;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * A reactive transaction that has not ended. It keeps the locks of the calls inside it. Before it
 * commits, it confirms their leases, and those of the calls around it.
 *
 * <p>If a {@link TransactionalRun} began it, that reports its end in every case. Any other has only
 * Spring's callbacks.
 */
final class OpenReactiveTransaction implements TransactionSynchronization, Ordered {
  private enum Origin {
    /** The advice on the locked method {@code around} began it. */
    OWN,
    /** Another run began it. */
    RUN,
    /** It began unseen, as with an operator that is no bean. */
    UNSEEN
  }

  private final LeaseScope scope = new LeaseScope();
  private final Set<Lease> writtenUnder = ConcurrentHashMap.newKeySet();
  private final TransactionSynchronization check = new Check();
  private final AtomicBoolean ended = new AtomicBoolean();
  private final TransactionContext spring;
  private final @Nullable AsyncInvocation around;
  private final Origin origin;
  private volatile @Nullable Throwable cancellation;
  private volatile boolean writes;
  private volatile boolean committed;

  private OpenReactiveTransaction(ContextView context, Origin origin) {
    this.spring = context.get(TransactionContext.class);
    this.around = context.getOrDefault(AsyncInvocation.class, null);
    this.origin = origin;
  }

  /** The context's transaction, if there is one and no run has begun it. */
  static @Nullable OpenReactiveTransaction unseenIn(ContextView context) {
    return withSynchronizations(
        context.getOrDefault(TransactionContext.class, null),
        all ->
            find(all).isEmpty()
                ? new OpenReactiveTransaction(context, Origin.UNSEEN).addTo(all)
                : unseenAmong(all));
  }

  static @Nullable OpenReactiveTransaction unseenAmong(Set<TransactionSynchronization> all) {
    return find(all).filter(found -> found.origin == Origin.UNSEEN).orElse(null);
  }

  /** Follows the transaction that has just begun. Null if the work runs without one. */
  static @Nullable OpenReactiveTransaction begin(ContextView context, boolean ownedByCall) {
    Origin origin = ownedByCall ? Origin.OWN : Origin.RUN;
    return withSynchronizations(
        context.getOrDefault(TransactionContext.class, null),
        all ->
            find(all).isPresent() ? null : new OpenReactiveTransaction(context, origin).addTo(all));
  }

  static @Nullable Set<TransactionSynchronization> synchronizationsOf(ContextView context) {
    return withSynchronizations(context.getOrDefault(TransactionContext.class, null), all -> all);
  }

  /** Gives null if there is no transaction. */
  private static <T> @Nullable T withSynchronizations(
      @Nullable TransactionContext spring,
      Function<Set<TransactionSynchronization>, @Nullable T> use) {
    if (spring == null || !spring.isActualTransactionActive()) {
      return null;
    }
    // Spring's set is not thread-safe, and calls in one transaction can overlap.
    synchronized (spring) {
      Set<TransactionSynchronization> all = spring.getSynchronizations();
      return all == null ? null : use.apply(all);
    }
  }

  private static Optional<OpenReactiveTransaction> find(Set<TransactionSynchronization> all) {
    return all.stream()
        .filter(OpenReactiveTransaction.class::isInstance)
        .map(OpenReactiveTransaction.class::cast)
        .findFirst();
  }

  private OpenReactiveTransaction addTo(Set<TransactionSynchronization> all) {
    all.add(this);
    all.add(check);
    return this;
  }

  LeaseScope scope() {
    return scope;
  }

  void checkBeforeCommit(Lease lease) {
    writtenUnder.add(lease);
  }

  /**
   * Moves the check behind the application's callbacks, which may be slow, and may write.
   *
   * @param cancellation what cut the work short. No rollback rule may let such work commit.
   */
  void workEnded(@Nullable Throwable cancellation) {
    this.cancellation = cancellation;
    withSynchronizations(
        spring,
        all -> {
          if (all.remove(check)) {
            all.add(check);
          }
          return null;
        });
  }

  /** First, because a callback that fails makes Spring skip all that would follow. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Mono<Void> afterCommit() {
    committed = true;
    return origin == Origin.UNSEEN ? afterCompletion(STATUS_COMMITTED) : Mono.empty();
  }

  @Override
  public Mono<Void> afterCompletion(int status) {
    return Mono.fromFuture(this::end, true);
  }

  /** Gives up the locks. Only the first call does anything. The future never fails. */
  CompletableFuture<Void> end() {
    if (ended.getAndSet(true)) {
      return CompletableFuture.completedFuture(null);
    }
    if (around != null && origin == Origin.OWN) {
      around.setCommitted(committed && writes);
      around.setCommitting(committed && writes);
    }
    return scope.leaveAndAwaitReleases().thenRun(this::warnOfLosses);
  }

  private void warnOfLosses() {
    for (Lease lease : committed ? scope.leases() : List.<Lease>of()) {
      LockedInvocation.lossOf(lease).ifPresent(LockedInvocation::warnOfLossAfterCommit);
    }
  }

  /** Stops the commit if a lease is lost. */
  private final class Check implements TransactionSynchronization {
    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
      Throwable cancelled = cancellation;
      if (cancelled != null) {
        return Mono.error(cancelled);
      }
      writes = !readOnly;
      Set<Lease> leases = new LinkedHashSet<>(writtenUnder);
      if (around != null) {
        leases.addAll(around.runningLeases());
        if (origin == Origin.OWN) {
          around.setCommitting(writes);
        }
      }
      return Flux.fromIterable(readOnly ? Set.<Lease>of() : leases)
          .flatMap(
              lease ->
                  Mono.fromFuture(lease.confirmAsync(), true)
                      .onErrorComplete(LockStoreException.class),
              Integer.MAX_VALUE)
          .then(Mono.fromRunnable(() -> leases.forEach(Lease::ensureValid)));
    }
  }
}
