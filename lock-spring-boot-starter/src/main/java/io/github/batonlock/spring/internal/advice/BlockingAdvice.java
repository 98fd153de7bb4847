package io.github.batonlock.spring.internal.advice;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.spring.internal.CallObserver;
import io.github.batonlock.spring.internal.CallObserver.Observed;
import io.github.batonlock.spring.internal.LockSet;
import io.github.batonlock.spring.internal.LockedInvocation;
import io.github.batonlock.spring.internal.ReentrantHold;
import io.github.batonlock.spring.internal.ResultKind;
import io.github.batonlock.spring.internal.transaction.MethodTransactions;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Runs a locked method on its caller's thread, which waits for the lock and holds it. */
final class BlockingAdvice {
  private BlockingAdvice() {}

  static @Nullable Object invoke(
      MethodInvocation invocation,
      LockedMethod method,
      LockSet locks,
      @Nullable MethodTransactions transactions,
      CallObserver observer)
      throws Throwable {
    Observed observed = observer.start(method.name(), locks, null);
    Throwable failure = null;
    try {
      Object result = lockAndRun(invocation, method, locks, transactions, observed);
      if (method.kind() == ResultKind.ASYNC_FUTURE && result instanceof Future<?> work) {
        failure = failureOf(work);
      }
      return result;
    } catch (Throwable e) {
      failure = e;
      throw e;
    } finally {
      observed.end(failure);
    }
  }

  private static @Nullable Object lockAndRun(
      MethodInvocation invocation,
      LockedMethod method,
      LockSet locks,
      @Nullable MethodTransactions transactions,
      Observed observed)
      throws Throwable {
    boolean future = method.kind() == ResultKind.ASYNC_FUTURE;
    ReentrantHold hold;
    try {
      hold =
          method.skipsIfBusy()
              ? ReentrantHold.tryEnter(locks, method.waitFor())
              : ReentrantHold.enter(locks, method.waitFor());
    } catch (LockTimeoutException busy) {
      observed.busy();
      throw method.withCure(busy);
    } catch (InterruptedException e) {
      throw ReflectionUtils.declaresException(invocation.getMethod(), InterruptedException.class)
          ? e
          : ReentrantHold.cancelled(locks, e);
    }
    if (hold == null) {
      observed.busy();
      return future ? CompletableFuture.completedFuture(method.skipped()) : method.skipped();
    }
    LockedInvocation call =
        new LockedInvocation(
            locks,
            hold.leases(),
            LockedInvocation.innermost(),
            transactions != null && transactions.beginsOwnOnThisThread(),
            observed);
    try (AutoCloseable use = () -> leave(hold, call)) {
      observed.acquired();
      call.leases().forEach(Lease::ensureValid);
      if (transactions != null) {
        transactions.holdForCallers(hold);
      }
      Object result = call.proceed(invocation);
      if (future && result instanceof Future<?> work) {
        awaitEnd(work, call.leases());
      }
      return result;
    } catch (LeaseLostException loss) {
      throw call.toThrow(loss);
    }
  }

  private static void leave(ReentrantHold hold, LockedInvocation call) {
    try {
      hold.leave();
    } catch (LeaseLostException loss) {
      if (!call.hasCommitted()) {
        throw loss;
      }
      LockedInvocation.warnOfLossAfterCommit(loss);
    }
  }

  private static @Nullable Throwable failureOf(Future<?> work) {
    try {
      if (work.isDone()) {
        work.get();
      }
    } catch (ExecutionException e) {
      return e.getCause();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // Some futures throw this even when they are done.
    } catch (RuntimeException e) {
      return e;
    }
    return null;
  }

  /** An interrupt does not stop the work, so it ends the wait only if a lease is lost. */
  private static void awaitEnd(Future<?> work, List<Lease> leases) {
    boolean interrupted = false;
    while (!work.isDone() && (!interrupted || leases.stream().allMatch(Lease::isValid))) {
      try {
        work.get();
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException | CancellationException e) {
        break; // Spring reads the future next, and reports this.
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
