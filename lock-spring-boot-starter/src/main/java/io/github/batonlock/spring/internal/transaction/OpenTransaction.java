package io.github.batonlock.spring.internal.transaction;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.spring.internal.LockedInvocation;
import io.github.batonlock.spring.internal.ReentrantHold;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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
 * A transaction that has not ended, and the locks that it keeps until it does.
 *
 * <p>Baton learns of transactions in two ways. A {@link Listener} on each transaction manager keeps
 * a stack of the thread's open transactions. Spring's {@link TransactionSynchronization} is the
 * fallback, for a transaction that no listener saw begin, such as a JTA one started outside Spring.
 * It would not be enough alone: it shows only the innermost transaction, and a manager can turn it
 * off.
 */
final class OpenTransaction implements TransactionSynchronization {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");

  /**
   * The thread's open transactions, innermost first. The list is replaced and never changed,
   * because a transaction can end while the list is being read.
   */
  private static final ThreadLocal<List<StackEntry>> STACK = ThreadLocal.withInitial(List::of);

  /** Concurrent, because JTA can end a transaction on another thread. */
  private final Set<ReentrantHold> holds = ConcurrentHashMap.newKeySet();

  private OpenTransaction() {}

  /**
   * The transactions that code on this thread can write in. That is the innermost one of each
   * manager, unless it is suspended.
   *
   * @param suspending the managers that are about to suspend their transactions, which are left out
   */
  static List<OpenTransaction> writable(List<TransactionManager> suspending) {
    List<OpenTransaction> writable = new ArrayList<>();
    List<TransactionManager> seen = new ArrayList<>(suspending);
    for (StackEntry entry : STACK.get()) {
      if (entry.execution().isCompleted()) {
        // It has ended, but another listener threw before ours was told.
        entry.transaction().afterCompletion(STATUS_UNKNOWN);
      } else if (!seen.contains(entry.manager())) {
        seen.add(entry.manager());
        if (!entry.isSuspended()) {
          writable.add(entry.transaction());
        }
      }
    }
    if (TransactionSynchronizationManager.isSynchronizationActive()
        && TransactionSynchronizationManager.isActualTransactionActive()) {
      OpenTransaction current = ofCurrentSynchronization();
      if (!isOnStack(current)) {
        writable.add(current); // Its manager is unknown, so assume that it will not be suspended.
      }
    }
    return writable;
  }

  /** Whether the manager has a transaction that a method on this thread would join. */
  static boolean isOpen(@Nullable TransactionManager manager) {
    return STACK.get().stream()
        .filter(entry -> entry.manager() == manager && !entry.execution().isCompleted())
        .anyMatch(entry -> !entry.isSuspended());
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

  /**
   * The resource, such as a JDBC connection, that the manager has bound to this thread. Listeners
   * are not told when a transaction is suspended, but its manager then unbinds this resource.
   */
  private static @Nullable Object resourceOf(TransactionManager manager) {
    return manager instanceof ResourceTransactionManager local
        ? TransactionSynchronizationManager.getResource(local.getResourceFactory())
        : null;
  }

  /** Keeps the locks until this transaction ends. The running call must be using the hold. */
  void keep(ReentrantHold hold) {
    if (holds.add(hold)) {
      hold.retain();
    }
  }

  /** If a listener follows this transaction, it asks the store, at a later moment than this. */
  @Override
  public void beforeCommit(boolean readOnly) {
    checkLeases(leases(), !readOnly && !isOnStack(this));
  }

  private List<Lease> leases() {
    return holds.stream().flatMap(hold -> hold.leases().stream()).distinct().toList();
  }

  /**
   * Throws if a lease is lost. A store that cannot be asked does not stop the commit, because the
   * lease holds until its deadline.
   */
  private static void checkLeases(Collection<Lease> leases, boolean askStore) {
    if (askStore && !leases.isEmpty()) {
      confirmTogether(leases);
    }
    leases.forEach(Lease::ensureValid);
  }

  /** One after another, each would take a store timeout in an outage. */
  private static void confirmTogether(Collection<Lease> leases) {
    List<CompletableFuture<Void>> others =
        leases.stream().skip(1).map(Lease::confirmAsync).toList();
    try {
      leases.iterator().next().confirm(); // On this thread, so that a single lock needs no other.
    } catch (LockStoreException e) {
      // The engine has told the listeners.
    }
    others.forEach(answer -> answer.exceptionally(lostOrFailed -> null).join());
  }

  private static boolean isOnStack(OpenTransaction transaction) {
    return STACK.get().stream().anyMatch(entry -> entry.transaction() == transaction);
  }

  /**
   * Ends this transaction's use of its locks. Both the listener and the synchronization call this,
   * and the second call finds nothing to do.
   */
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
          LockedInvocation.warnOfLossAfterCommit(e);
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
      @Nullable Object resource) {
    boolean isSuspended() {
      return resource != null && resource != resourceOf(manager);
    }
  }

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

    /**
     * Checks the leases of the running calls and of this transaction. Spring calls this after all
     * synchronizations, which matters because they may have been slow or have taken locks.
     */
    @Override
    public void beforeCommit(TransactionExecution execution) {
      Set<Lease> leases = new LinkedHashSet<>();
      LockedInvocation innermost = LockedInvocation.innermost();
      if (innermost != null) {
        leases.addAll(innermost.runningLeases());
      }
      find(execution).ifPresent(transaction -> leases.addAll(transaction.leases()));
      checkLeases(leases, makesWritesLast(execution));
    }

    @Override
    public void afterCommit(TransactionExecution execution, @Nullable Throwable failure) {
      ended(execution, STATUS_COMMITTED);
    }

    @Override
    public void afterRollback(TransactionExecution execution, @Nullable Throwable failure) {
      ended(execution, STATUS_ROLLED_BACK);
    }

    private static void ended(TransactionExecution execution, int status) {
      LockedInvocation innermost = LockedInvocation.innermost();
      if (innermost != null) {
        innermost.setCommitted(status == STATUS_COMMITTED && makesWritesLast(execution));
      }
      find(execution).ifPresent(transaction -> transaction.afterCompletion(status));
    }

    private static boolean makesWritesLast(TransactionExecution execution) {
      return !execution.isReadOnly() && !execution.isNested();
    }

    private static Optional<OpenTransaction> find(TransactionExecution execution) {
      return STACK.get().stream()
          .filter(entry -> entry.execution() == execution)
          .map(StackEntry::transaction)
          .findFirst();
    }
  }
}
