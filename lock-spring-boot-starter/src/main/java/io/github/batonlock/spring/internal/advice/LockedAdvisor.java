package io.github.batonlock.spring.internal.advice;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Locks;
import io.github.batonlock.spring.Locked;
import io.github.batonlock.spring.internal.LockedInvocation;
import io.github.batonlock.spring.internal.OptionalLibraries;
import io.github.batonlock.spring.internal.ReentrantHold;
import io.github.batonlock.spring.internal.transaction.Transactions;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.Ordered;
import org.springframework.util.ReflectionUtils;

/** Runs each {@link Locked} method under its lock. */
public final class LockedAdvisor extends StaticMethodMatcherPointcut
    implements PointcutAdvisor, MethodInterceptor, Ordered {
  /** Inside Spring Security's checks, which end at 600, and outside transactions and caches. */
  private static final int ORDER = 1000;

  private final LockedMethods methods;
  private final Supplier<Locks> locks;

  public LockedAdvisor(LockedMethods methods, Supplier<Locks> locks) {
    this.methods = methods;
    this.locks = locks;
    setClassFilter(type -> !methods.of(type).isEmpty());
  }

  @Override
  public boolean matches(Method method, Class<?> type) {
    return methods.of(method, type) != null;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    Class<?> type = Objects.requireNonNull(invocation.getThis()).getClass();
    LockedMethod method = Objects.requireNonNull(methods.of(invocation.getMethod(), type));
    DistributedLock lock = method.lockFor(locks.get(), invocation.getArguments());
    ReentrantHold hold;
    try {
      hold = ReentrantHold.enter(locks.get(), lock, method.waitFor());
    } catch (InterruptedException e) {
      throw interrupted(invocation.getMethod(), lock, e);
    }
    if (hold == null) {
      return method.busy(lock);
    }
    try (LockedInvocation call = LockedInvocation.begin(hold)) {
      hold.lease().ensureValid();
      if (OptionalLibraries.TRANSACTIONS) {
        Transactions.holdForCallersTransactions(hold, invocation, this);
      }
      return invocation.proceed();
    }
  }

  private static Exception interrupted(
      Method method, DistributedLock lock, InterruptedException interrupt) {
    if (ReflectionUtils.declaresException(method, InterruptedException.class)) {
      return interrupt;
    }
    Thread.currentThread().interrupt();
    Exception cancelled = new CancellationException(lock + " was awaited until an interrupt.");
    cancelled.initCause(interrupt);
    return cancelled;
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
