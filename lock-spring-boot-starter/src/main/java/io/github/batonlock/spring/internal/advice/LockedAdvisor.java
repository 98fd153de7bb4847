package io.github.batonlock.spring.internal.advice;

import io.github.batonlock.Locks;
import io.github.batonlock.spring.Locked;
import io.github.batonlock.spring.internal.CallObserver;
import io.github.batonlock.spring.internal.LockSet;
import io.github.batonlock.spring.internal.OptionalLibraries;
import io.github.batonlock.spring.internal.async.AsyncLockedCall.Request;
import io.github.batonlock.spring.internal.transaction.MethodTransactions;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.Ordered;

/** Runs each {@link Locked} method under its lock. */
public final class LockedAdvisor extends StaticMethodMatcherPointcut
    implements PointcutAdvisor, MethodInterceptor, Ordered {
  /** Inside Spring Security's checks, which end at 600, and outside transactions and caches. */
  private static final int ORDER = 1000;

  private final LockedMethods methods;
  private final Supplier<Locks> locks;
  private final AtomicInteger turnWaiters = new AtomicInteger();
  private volatile CallObserver observer = CallObserver.NONE;

  public LockedAdvisor(LockedMethods methods, Supplier<Locks> locks) {
    this.methods = methods;
    this.locks = locks;
    setClassFilter(type -> !methods.of(type).isEmpty());
  }

  public void observeWith(CallObserver observer) {
    this.observer = observer;
  }

  /** How many asynchronous calls are waiting for their turn inside a hold. */
  public int turnWaiters() {
    return turnWaiters.get();
  }

  @Override
  public boolean matches(Method method, Class<?> type) {
    return methods.of(method, type) != null;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    Class<?> type = Objects.requireNonNull(invocation.getThis()).getClass();
    LockedMethod method = Objects.requireNonNull(methods.of(invocation.getMethod(), type));
    MethodTransactions transactions =
        OptionalLibraries.TRANSACTIONS ? new MethodTransactions(invocation, this) : null;
    if (method.kind().blocks()) {
      LockSet wanted = method.locksFor(locks.get(), invocation.getArguments());
      return BlockingAdvice.invoke(invocation, method, wanted, transactions, observer);
    }
    Supplier<Request> request = () -> request(invocation, method, transactions);
    return method.kind().isReactive()
        ? ReactiveAdvice.invoke(method, request, transactions, observer)
        : FutureAdvice.invoke(method, request, observer);
  }

  /** The key is evaluated here, on the caller's thread, whose thread-locals it may read. */
  private Request request(
      MethodInvocation invocation, LockedMethod method, @Nullable MethodTransactions transactions) {
    if (transactions != null && transactions.isBoundToCallersThread()) {
      throw LockedMethod.refusal(
          invocation.getMethod(),
          "it would run on another thread than the one that has begun its transaction. Give"
              + " @EnableTransactionManagement an order above "
              + ORDER
              + ", as it has by default.");
    }
    return new Request(
        invocation,
        method.locksFor(locks.get(), invocation.getArguments()),
        method.waitFor(),
        transactions != null && transactions.beginsOwn(),
        turnWaiters);
  }

  @Override
  public Pointcut getPointcut() {
    return this;
  }

  @Override
  public Advice getAdvice() {
    return this;
  }

  @Override
  public int getOrder() {
    return ORDER;
  }
}
