package io.github.batonlock.spring.internal.advice;

import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.spring.internal.CallObserver;
import io.github.batonlock.spring.internal.LockedInvocation;
import io.github.batonlock.spring.internal.async.AsyncInvocation;
import io.github.batonlock.spring.internal.async.AsyncLockedCall;
import io.github.batonlock.spring.internal.async.AsyncLockedCall.Request;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** Runs a locked method that returns a future, and holds the lock until that completes. */
record FutureAdvice(LockedMethod method, Request request)
    implements AsyncLockedCall.Work<@Nullable Object> {
  static CompletableFuture<?> invoke(
      LockedMethod method, Supplier<Request> requested, CallObserver observer) {
    Request request;
    try {
      request = requested.get();
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
    AsyncInvocation outer =
        LockedInvocation.innermost() instanceof AsyncInvocation call ? call : null;
    return AsyncLockedCall.start(
        request,
        outer,
        AsyncLockedCall.Transactions.NONE,
        observer.start(method.name(), request.locks(), null),
        new FutureAdvice(method, request));
  }

  @Override
  @SuppressWarnings("unchecked")
  public CompletionStage<@Nullable Object> locked(AsyncInvocation call) throws Throwable {
    Object stage = call.proceed(((ProxyMethodInvocation) request.invocation()).invocableClone());
    return (CompletionStage<@Nullable Object>)
        Objects.requireNonNull(stage, "The @Locked method returned null instead of a future.");
  }

  @Override
  public CompletionStage<@Nullable Object> busy(LockTimeoutException timeout) {
    return CompletableFuture.completedFuture(method.busy(timeout));
  }
}
