package io.github.batonlock.spring.internal;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.spring.internal.CallObserver.Observed;
import io.github.batonlock.spring.internal.CallObserver.Scope;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** A call of a {@code @Locked} method that has its locks. */
public class LockedInvocation {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");
  private static final ThreadLocal<LockedInvocation> INNERMOST = new ThreadLocal<>();

  private final List<Lease> leases;
  private final boolean ofEachKey;
  private final @Nullable LockedInvocation outer;
  private final boolean transactional;
  private final Observed observed;
  private volatile boolean committed;

  /**
   * @param leases one for each of the locks
   * @param outer the locked call around this one, if there is one
   * @param transactional whether the method's advice gives it a transaction
   */
  public LockedInvocation(
      LockSet locks,
      List<Lease> leases,
      @Nullable LockedInvocation outer,
      boolean transactional,
      Observed observed) {
    this.leases = leases;
    this.ofEachKey = locks.ofEachKey();
    this.outer = outer;
    this.transactional = transactional;
    this.observed = observed;
  }

  /** The call whose method's code is running on this thread. */
  public static @Nullable LockedInvocation innermost() {
    return INNERMOST.get();
  }

  /** Makes this call the thread's innermost, and the parent of what the thread observes. */
  public final Scope enterThread() {
    LockedInvocation previous = INNERMOST.get();
    INNERMOST.set(this);
    Scope observing = observed.openScope();
    return () -> {
      observing.close();
      if (previous == null) {
        INNERMOST.remove();
      } else {
        INNERMOST.set(previous);
      }
    };
  }

  /** The loss of a lease, if it was lost and not simply released. */
  public static Optional<LeaseLostException> lossOf(Lease lease) {
    try {
      lease.ensureValid();
      return Optional.empty();
    } catch (LeaseLostException ended) {
      return Optional.of(ended).filter(loss -> loss.reason() != LeaseLostException.Reason.RELEASED);
    }
  }

  /** Logs a loss that is not thrown, because the caller would take it for a rollback. */
  public static void warnOfLossAfterCommit(LeaseLostException loss) {
    LOG.log(Level.WARNING, "A loss was noticed too late to stop a commit. " + loss.getMessage());
  }

  public final List<Lease> leases() {
    return leases;
  }

  /** Empty for a method with {@code eachKey}, however many elements this call has. */
  public final Optional<Lease> soleLease() {
    return ofEachKey ? Optional.empty() : Optional.of(leases.get(0));
  }

  public final boolean isTransactional() {
    return transactional;
  }

  /** Runs the rest of the advice and the method, as this thread's innermost call. */
  public final @Nullable Object proceed(MethodInvocation invocation) throws Throwable {
    try (Scope scope = enterThread()) {
      // AspectJ advice looks for the invocation on the thread, which may not be the caller's.
      return ExposeInvocationInterceptor.INSTANCE.invoke(invocation);
    }
  }

  /** This call and those around it, innermost first, without any that have ended. */
  public final List<LockedInvocation> runningCalls() {
    List<LockedInvocation> calls = new ArrayList<>();
    for (LockedInvocation call = this; call != null; call = call.outer) {
      if (call.isRunning()) {
        calls.add(call);
      }
    }
    return calls;
  }

  /** The leases of the {@link #runningCalls}, in their order. A re-entered one comes again. */
  public final List<Lease> runningLeases() {
    return runningCalls().stream().flatMap(call -> call.leases.stream()).toList();
  }

  /** Says how a transaction in this call ended. The method's own is the last to end. */
  public final void setCommitted(boolean committed) {
    this.committed = committed && transactional;
  }

  /** Whether the method's own transaction has committed, so that a loss must not be thrown. */
  public final boolean hasCommitted() {
    return committed;
  }

  /**
   * What to throw for a failure of the method. A {@link LeaseLostException} promises a rollback, so
   * after a commit it is replaced. It is not the cause, because retry policies look at causes.
   */
  public final Throwable toThrow(Throwable failure) {
    if (!committed || !(failure instanceof LeaseLostException)) {
      return failure;
    }
    var late =
        new IllegalStateException(
            "The method's transaction has committed, but a later step failed. "
                + failure.getMessage());
    late.addSuppressed(failure);
    return late;
  }

  /** Always true for a blocking call, since nothing refers to one that has ended. */
  protected boolean isRunning() {
    return true;
  }
}
