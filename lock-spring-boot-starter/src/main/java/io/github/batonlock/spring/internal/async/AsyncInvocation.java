package io.github.batonlock.spring.internal.async;

import io.github.batonlock.Lease;
import io.github.batonlock.spring.internal.CallObserver.Observed;
import io.github.batonlock.spring.internal.LockedInvocation;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * A locked call whose work goes on after its method returns. In reactive code, the innermost one is
 * in the Reactor context, under this class.
 */
public final class AsyncInvocation extends LockedInvocation {
  private final MethodInvocation invocation;
  private final LeaseScope scope = new LeaseScope();
  private volatile boolean committing;

  AsyncInvocation(
      AsyncLockedCall.Request request,
      List<Lease> leases,
      @Nullable AsyncInvocation outer,
      Observed observed) {
    super(request.locks(), leases, outer, request.transactional(), observed);
    this.invocation = request.invocation();
  }

  /** The call lasts as long as this. Work that may outlive a cancellation enters it. */
  public LeaseScope scope() {
    return scope;
  }

  /** The scopes of this call and those around it, innermost first, that have not ended. */
  public List<LeaseScope> runningScopes() {
    return runningCalls().stream().map(call -> ((AsyncInvocation) call).scope).toList();
  }

  /** Whether that is a call of the same method on the same bean. */
  public boolean isOf(MethodInvocation other) {
    return invocation.getThis() == other.getThis()
        && invocation.getMethod().equals(other.getMethod());
  }

  /**
   * Says that the method's own reactive transaction has reached its check of the leases, or that it
   * did not commit after all.
   */
  public void setCommitting(boolean committing) {
    this.committing = committing;
  }

  /** If so, a loss must not cancel the work. The check decides, and a commit keeps its result. */
  public boolean isCommitting() {
    return committing;
  }

  @Override
  protected boolean isRunning() {
    return !scope.ended().isDone();
  }
}
