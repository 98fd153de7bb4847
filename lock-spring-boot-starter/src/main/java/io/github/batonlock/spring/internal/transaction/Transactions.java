package io.github.batonlock.spring.internal.transaction;

import static java.util.Objects.requireNonNull;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import io.github.batonlock.spring.internal.ReentrantHold;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.util.ReflectionUtils;

/**
 * Keeps locks until transactions end, and stops commits under lost leases.
 *
 * <p>A caller's transaction outlives the locked call, so it gets a share in the hold. One that
 * begins inside the call also ends inside it, and needs only the check before its commit.
 */
public final class Transactions {
  /** Protected, but an application can override it, so no copy of its rules would be right. */
  private static final Method DETERMINE_MANAGER =
      requireNonNull(
          ReflectionUtils.findMethod(
              TransactionInterceptor.class,
              "determineTransactionManager",
              TransactionAttribute.class,
              Class.class));

  static {
    ReflectionUtils.makeAccessible(DETERMINE_MANAGER);
  }

  private Transactions() {}

  /** If the bean is or names a transaction manager, follows its transactions from now on. */
  public static void follow(@Nullable Object bean) {
    if (bean instanceof TransactionInterceptor interceptor) {
      follow(interceptor.getTransactionManager());
    } else if (bean instanceof PlatformTransactionManager
        && bean instanceof ConfigurableTransactionManager manager
        && manager.getTransactionExecutionListeners().stream()
            .noneMatch(OpenTransaction.Listener.class::isInstance)) {
      manager.addListener(new OpenTransaction.Listener(manager));
    }
  }

  public static void holdForCallersTransactions(
      ReentrantHold hold, MethodInvocation invocation, Advisor locking) {
    OpenTransaction.writable(suspendingManagers(invocation, locking))
        .forEach(transaction -> transaction.keep(hold));
  }

  /**
   * The managers that will suspend their transactions for this call. Only advice inside the lock's
   * counts: where an application has ordered its transactions further out, that has happened.
   */
  private static List<TransactionManager> suspendingManagers(
      MethodInvocation invocation, Advisor locking) {
    Object target = invocation.getThis();
    if (target == null
        || !(invocation instanceof ProxyMethodInvocation call
            && call.getProxy() instanceof Advised proxy)) {
      return List.of();
    }
    Class<?> type = AopUtils.getTargetClass(target);
    List<TransactionManager> managers = new ArrayList<>();
    boolean inside = false;
    for (Advisor advisor : proxy.getAdvisors()) {
      inside |= advisor == locking;
      if (inside && advisor.getAdvice() instanceof TransactionInterceptor interceptor) {
        TransactionAttributeSource source = interceptor.getTransactionAttributeSource();
        TransactionAttribute own =
            source == null ? null : source.getTransactionAttribute(call.getMethod(), type);
        if (own != null
            && suspends(own)
            && ReflectionUtils.invokeMethod(DETERMINE_MANAGER, interceptor, own, type)
                instanceof TransactionManager manager) {
          managers.add(manager);
        }
      }
    }
    return managers;
  }

  private static boolean suspends(TransactionAttribute own) {
    return own.getPropagationBehavior() == PROPAGATION_REQUIRES_NEW
        || own.getPropagationBehavior() == PROPAGATION_NOT_SUPPORTED;
  }
}
