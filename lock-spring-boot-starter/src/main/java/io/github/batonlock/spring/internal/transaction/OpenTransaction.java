package io.github.batonlock.spring.internal.transaction;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.spring.internal.LockedInvocation;
import io.github.batonlock.spring.internal.ReentrantHold;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A transaction that has not ended, and the holds in which it has a share.
 *
 * <p>Spring's synchronization shows only the innermost transaction, and a manager can turn it off.
 * So a listener on each manager keeps a stack of the thread's transactions. Synchronization alone
 * serves those that no listener saw begin, such as JTA's from outside Spring.
 */
final class OpenTransaction implements TransactionSynchronization {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");

  /** Innermost first. Replaced and never changed, since transactions end while it is read. */
  private static final ThreadLocal<List<StackEntry>> STACK = ThreadLocal.withInitial(List::of);

  /** JTA can end a transaction on a thread of its own. */
  private final Set<ReentrantHold> holds = ConcurrentHashMap.newKeySet();

  private OpenTransaction() {}

  /** Those that work on this thread can write in, once these managers have suspended theirs. */
  static List<OpenTransaction> writable(List<TransactionManager> suspending) {
    List<OpenTransaction> writable = new ArrayList<>();
    List<TransactionManager> seen = new ArrayList<>(suspending);
    for (StackEntry entry : STACK.get()) {
      if (entry.execution().isCompleted()) {
        entry.transaction().afterCompletion(STATUS_UNKNOWN); // An earlier listener threw.
      } else if (!seen.contains(entry.manager())) {
        seen.add(entry.manager());
        if (entry.resource() == null || entry.resource() == resourceOf(entry.manager())) {
          writable.add(entry.transaction());
        }
      }
    }
    if (TransactionSynchronizationManager.isSynchronizationActive()
        && TransactionSynchronizationManager.isActualTransactionActive()) {
      OpenTransaction current = ofCurrentSynchronization();
      if (STACK.get().stream().noneMatch(entry -> entry.transaction() == current)) {
        writable.add(current); // Its manager is unknown, so it may not be among the suspending.
      }
    }
    return writable;
  }

  private static OpenTransaction ofCurrentSynchronization() {
    for (var synchronization : TransactionSynchronizationManager.getSynchronizations()) {
      if (synchronization instanceof OpenTransaction known) {
        return known;
      }
    }
    OpenTransaction unseen = new OpenTransaction();
    TransactionSynchronizationManager.registerSynchronization(unseen);
    return unseen;
  }

  /** A manager unbinds this to suspend a transaction, of which it tells no listener. */
  private static @Nullable Object resourceOf(TransactionManager manager) {
    return manager instanceof ResourceTransactionManager local
        ? TransactionSynchronizationManager.getResource(local.getResourceFactory())
        : null;
  }

  /** Keeps a hold, which the running call is using, until this transaction ends. */
  void keep(ReentrantHold hold) {
    if (holds.add(hold)) {
      hold.retain();
    }
  }

  @Override
  public void beforeCommit(boolean readOnly) {
    holds.forEach(hold -> hold.lease().ensureValid());
  }

  /** Both the listener and the synchronization call this. The first to come does the work. */
  @Override
  public void afterCompletion(int status) {
    STACK.set(STACK.get().stream().filter(entry -> entry.transaction() != this).toList());
    List<ReentrantHold> leaving = List.copyOf(holds);
    holds.clear();
    for (ReentrantHold hold : leaving) {
      try {
        hold.leave();
      } catch (LeaseLostException e) {
        if (status != STATUS_ROLLED_BACK) {
          LOG.log(Level.WARNING, "A loss was noticed too late to stop a commit. " + e.getMessage());
        }
      } catch (RuntimeException e) {
        LOG.log(Level.WARNING, "A lock could not be released after its transaction.", e);
      }
    }
  }

  private record StackEntry(
      OpenTransaction transaction,
      TransactionExecution execution,
      TransactionManager manager,
      @Nullable Object resource) {}

  /** Follows one manager's transactions, and stops their commits under lost leases. */
  record Listener(TransactionManager manager) implements TransactionExecutionListener {
    @Override
    public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
      if (failure != null || execution.isNested()) {
        return; // What a nested transaction writes is committed by the one around it.
      }
      OpenTransaction transaction =
          execution instanceof DefaultTransactionStatus status && status.isNewSynchronization()
              ? ofCurrentSynchronization()
              : new OpenTransaction();
      List<StackEntry> stack = new ArrayList<>(STACK.get());
      stack.add(0, new StackEntry(transaction, execution, manager, resourceOf(manager)));
      STACK.set(stack);
    }

    /** Runs after every synchronization, some of which may have been slow or have taken locks. */
    @Override
    public void beforeCommit(TransactionExecution execution) {
      for (LockedInvocation call = LockedInvocation.innermost();
          call != null;
          call = call.outer()) {
        call.hold().lease().ensureValid();
      }
      find(execution).ifPresent(transaction -> transaction.beforeCommit(execution.isReadOnly()));
    }

    @Override
    public void afterCommit(TransactionExecution execution, @Nullable Throwable failure) {
      find(execution).ifPresent(transaction -> transaction.afterCompletion(STATUS_COMMITTED));
    }

    @Override
    public void afterRollback(TransactionExecution execution, @Nullable Throwable failure) {
      find(execution).ifPresent(transaction -> transaction.afterCompletion(STATUS_ROLLED_BACK));
    }

    private static Optional<OpenTransaction> find(TransactionExecution execution) {
      return STACK.get().stream()
          .filter(entry -> entry.execution() == execution)
          .map(StackEntry::transaction)
          .findFirst();
    }
  }
}
