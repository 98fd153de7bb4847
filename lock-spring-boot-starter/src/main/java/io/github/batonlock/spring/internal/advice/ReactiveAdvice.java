package io.github.batonlock.spring.internal.advice;

import io.github.batonlock.Lease;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.reactor.internal.LockedFlux;
import io.github.batonlock.reactor.internal.Section;
import io.github.batonlock.spring.internal.CallObserver;
import io.github.batonlock.spring.internal.CallObserver.Observed;
import io.github.batonlock.spring.internal.LockedInvocation;
import io.github.batonlock.spring.internal.ResultKind;
import io.github.batonlock.spring.internal.async.AsyncInvocation;
import io.github.batonlock.spring.internal.async.AsyncLockedCall;
import io.github.batonlock.spring.internal.async.AsyncLockedCall.Request;
import io.github.batonlock.spring.internal.async.AsyncLockedCall.Transactions;
import io.github.batonlock.spring.internal.async.CoroutineCall;
import io.github.batonlock.spring.internal.async.Publishers;
import io.github.batonlock.spring.internal.transaction.MethodTransactions;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Runs a locked method that returns a {@link Mono} or a {@link Flux}, or that suspends. Each
 * subscription takes the lock and then calls the method anew.
 */
record ReactiveAdvice(
    LockedMethod method, Request request, Section<Object> section, Observed observed)
    implements AsyncLockedCall.Work<@Nullable Void> {
  static Object invoke(
      LockedMethod method,
      Supplier<Request> requested,
      @Nullable MethodTransactions transactions,
      CallObserver observer) {
    Flux<Object> locked;
    try {
      Request request = requested.get();
      locked = LockedFlux.of(section -> start(method, request, section, transactions, observer));
    } catch (RuntimeException e) {
      locked = Flux.error(e);
    }
    return method.kind() == ResultKind.FLUX ? locked : locked.singleOrEmpty();
  }

  private static CompletableFuture<?> start(
      LockedMethod method,
      Request request,
      Section<Object> section,
      @Nullable MethodTransactions transactions,
      CallObserver observer) {
    Context context = section.currentContext();
    Transactions callers =
        transactions == null ? Transactions.NONE : transactions.ofReactiveCaller(context);
    if (section.isAbandoned()) {
      // A transaction may have rolled back just before it was found, and would keep the lock.
      return new CompletableFuture<>();
    }
    AsyncInvocation outer = context.getOrDefault(AsyncInvocation.class, null);
    Observed observed =
        observer.start(
            method.name(), request.locks(), context.getOrDefault(CallObserver.CONTEXT_KEY, null));
    return AsyncLockedCall.start(
        request, outer, callers, observed, new ReactiveAdvice(method, request, section, observed));
  }

  @Override
  public CompletionStage<@Nullable Void> locked(AsyncInvocation call) {
    abortOnLoss(call);
    return run(call)
        .whenComplete(
            (ended, failure) -> {
              // A cancellation can end the work before the section has the call's future to cancel.
              if (section.isAbandoned()) {
                observed.cancelled();
              }
            });
  }

  private CompletionStage<@Nullable Void> run(AsyncInvocation call) {
    Object[] arguments = request.invocation().getArguments().clone();
    if (method.kind() != ResultKind.COROUTINE) {
      return section.run(() -> proceed(call, arguments));
    }
    CoroutineCall coroutine = new CoroutineCall(call, arguments[arguments.length - 1]);
    arguments[arguments.length - 1] = coroutine.continuation();
    return section
        .run(() -> proceed(call, arguments))
        .whenComplete((ended, failure) -> coroutine.outlastCancelledJobs());
  }

  @Override
  public CompletionStage<@Nullable Void> busy(LockTimeoutException timeout) {
    return section.run(() -> Mono.justOrEmpty(method.busy(timeout)));
  }

  /** An outer call with the same lease does this for both, so listeners do not pile up on it. */
  private void abortOnLoss(AsyncInvocation call) {
    Set<Lease> leases = new HashSet<>(call.leases());
    for (LockedInvocation running : call.runningCalls()) {
      if (!running.equals(call)) {
        running.leases().forEach(leases::remove);
      }
    }
    for (Lease lease : leases) {
      lease.onLost(
          loss -> {
            if (!call.isCommitting()) {
              section.abort(loss);
            }
          });
    }
  }

  private Flux<?> proceed(AsyncInvocation call, Object[] arguments) {
    var invocation = ((ProxyMethodInvocation) request.invocation()).invocableClone(arguments);
    return Publishers.from(
            () -> {
              Object work = call.proceed(invocation);
              // Advice inside this one may answer for a suspending function with a plain value.
              return method.kind() == ResultKind.COROUTINE && !(work instanceof Publisher)
                  ? Mono.justOrEmpty(work)
                  : work;
            })
        .contextWrite(
            context -> withLease(withObservation(context.put(AsyncInvocation.class, call)), call));
  }

  /** Where the call has no single lease, that of an outer call must not pass for it. */
  private static Context withLease(Context context, AsyncInvocation call) {
    return call.soleLease()
        .map(lease -> context.put(Lease.class, lease))
        .orElseGet(() -> context.delete(Lease.class));
  }

  private Context withObservation(Context context) {
    return context.putNonNull(CallObserver.CONTEXT_KEY, observed.observation());
  }
}
