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
 * Keeps locks until transactions end, and stops a commit if a lease has been lost.
 *
 * <p>If a locked method runs in its caller's transaction, that transaction commits after the method
 * returns. So it keeps the lock until it ends. A transaction that begins inside the method also
 * ends inside it, and needs only the check of the lease before its commit.
 */
public final class Transactions {
  /**
   * Spring's choice of a transaction manager. It is protected, so it is called by reflection.
   * Copying its rules would be wrong for an application that overrides it.
   */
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

  /** Adds a listener if the bean is a transaction manager, or an interceptor that has one. */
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

  /** Keeps the lock until each of the caller's transactions that this call can write in ends. */
  public static void holdForCallersTransactions(
      ReentrantHold hold, MethodInvocation invocation, Advisor locking) {
    OpenTransaction.writable(suspendingManagers(invocation, locking))
        .forEach(transaction -> transaction.keep(hold));
  }

  /**
   * The managers that are about to suspend their transactions for this call, because of {@code
   * REQUIRES_NEW} or {@code NOT_SUPPORTED}. Only advice that runs inside the lock's advice counts.
   * If the application has ordered transactions outside it, they are suspended already.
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
