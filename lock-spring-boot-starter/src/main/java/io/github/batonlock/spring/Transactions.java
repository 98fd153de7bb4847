package io.github.batonlock.spring;

import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import io.github.batonlock.LeaseLostException;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Keeps locks until transactions end, and stops commits under lost leases.
 *
 * <p>A caller's transaction outlives the locked call, so it gets a share in the hold. One that
 * begins inside the call also ends inside it, and needs only the check before its commit.
 */
final class Transactions {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");
  private static final TransactionExecutionListener COMMIT_CHECK = new CommitCheck();

  private Transactions() {}

  /** If the bean is or names a transaction manager, has it check the leases before each commit. */
  static void checkCommitsOf(@Nullable Object bean) {
    if (bean instanceof TransactionInterceptor interceptor) {
      checkCommitsOf(interceptor.getTransactionManager());
    } else if (bean instanceof PlatformTransactionManager
        && bean instanceof ConfigurableTransactionManager manager
        && !manager.getTransactionExecutionListeners().contains(COMMIT_CHECK)) {
      manager.addListener(COMMIT_CHECK);
    }
  }

  static void holdUntilCallersEnds(Hold hold, MethodInvocation invocation, Advisor locking) {
    if (TransactionSynchronizationManager.isSynchronizationActive()
        && TransactionSynchronizationManager.isActualTransactionActive()
        && !suspendsCallers(invocation, locking)) {
      TransactionSynchronizationManager.registerSynchronization(new Share(hold));
      hold.share();
    }
  }

  /**
   * Only advice inside the lock's counts. Where an application has ordered its transactions further
   * out, the current transaction is already the method's own.
   */
  private static boolean suspendsCallers(MethodInvocation invocation, Advisor locking) {
    Object target = invocation.getThis();
    if (target == null
        || !(invocation instanceof ProxyMethodInvocation call
            && call.getProxy() instanceof Advised proxy)) {
      return false;
    }
    return Arrays.stream(proxy.getAdvisors())
        .dropWhile(advisor -> advisor != locking)
        .anyMatch(
            advisor ->
                advisor.getAdvice() instanceof TransactionInterceptor interceptor
                    && suspends(interceptor.getTransactionAttributeSource(), call, target));
  }

  private static boolean suspends(
      @Nullable TransactionAttributeSource source, MethodInvocation call, Object target) {
    TransactionAttribute own =
        source == null ? null : source.getTransactionAttribute(call.getMethod(), target.getClass());
    return own != null
        && (own.getPropagationBehavior() == PROPAGATION_REQUIRES_NEW
            || own.getPropagationBehavior() == PROPAGATION_NOT_SUPPORTED);
  }

  /** Not a record: a transaction keeps these in a set, and each must leave the hold once. */
  private static final class Share implements TransactionSynchronization {
    private final Hold hold;

    Share(Hold hold) {
      this.hold = hold;
    }

    @Override
    public void beforeCommit(boolean readOnly) {
      hold.lease().ensureValid();
    }

    @Override
    public void afterCompletion(int status) {
      try {
        hold.leave();
      } catch (LeaseLostException e) {
        if (status != STATUS_ROLLED_BACK) {
          LOG.log(Level.WARNING, "A loss was noticed too late to stop a commit. " + e.getMessage());
        }
      }
    }
  }

  /** Runs after every synchronization, some of which may have been slow or have taken locks. */
  private static final class CommitCheck implements TransactionExecutionListener {
    @Override
    public void beforeCommit(TransactionExecution transaction) {
      for (LockedCall call = LockedCall.innermost(); call != null; call = call.outer()) {
        call.hold().lease().ensureValid();
      }
      if (TransactionSynchronizationManager.isSynchronizationActive()) {
        for (var synchronization : TransactionSynchronizationManager.getSynchronizations()) {
          if (synchronization instanceof Share share) {
            share.beforeCommit(transaction.isReadOnly());
          }
        }
      }
    }
  }
}
