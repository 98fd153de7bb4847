package io.github.batonlock.spring.internal.transaction;

import io.github.batonlock.spring.internal.ReentrantHold;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/**
 * Keeps locks until a thread's transactions end, and stops a commit if a lease has been lost.
 *
 * <p>If a locked method runs in its caller's transaction, that transaction commits after the method
 * returns. So it keeps the lock until it ends. A transaction that begins inside the method also
 * ends inside it, and needs only the check of the lease before its commit.
 */
public final class ThreadTransactions {
  private ThreadTransactions() {}

  /** Adds a listener if the bean is a transaction manager, or an interceptor that has one. */
  public static void follow(@Nullable Object bean) {
    if (bean instanceof TransactionInterceptor interceptor) {
      follow(interceptor.getTransactionManager());
    } else if (bean instanceof PlatformTransactionManager
        && bean instanceof ConfigurableTransactionManager manager
        && manager.getTransactionExecutionListeners().stream()
            .noneMatch(OpenTransaction.Listener.class::isInstance)) {
      // A copy, because the application's collection may be immutable, or shared by two managers.
      List<TransactionExecutionListener> listeners =
          new CopyOnWriteArrayList<>(manager.getTransactionExecutionListeners());
      listeners.add(new OpenTransaction.Listener(manager));
      manager.setTransactionExecutionListeners(listeners);
    }
  }

  /** Enters a hold, and gives it to the transactions that this thread can write in. */
  public static ReentrantHold holdUntilEnd(Supplier<ReentrantHold> enter) {
    List<OpenTransaction> transactions = OpenTransaction.writable(List.of());
    if (transactions.isEmpty()) {
      throw new IllegalStateException(
          "This thread has no transaction to hold the lock. Call this from a @Transactional method"
              + " or a TransactionTemplate, or else use DistributedLock.acquire.");
    }
    ReentrantHold hold = enter.get();
    transactions.forEach(transaction -> transaction.keep(hold));
    hold.leave();
    return hold;
  }
}
