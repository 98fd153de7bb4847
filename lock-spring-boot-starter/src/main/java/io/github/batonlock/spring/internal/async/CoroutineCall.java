package io.github.batonlock.spring.internal.async;

import io.github.batonlock.spring.internal.CallObserver.Scope;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;
import org.jspecify.annotations.Nullable;

/**
 * A locked call, as an element of its coroutine's context. It makes the call the innermost one on
 * whichever thread the coroutine runs.
 *
 * <p>It also learns the coroutine's jobs. Spring hands the advice a {@code Mono}, which is silent
 * once it is cancelled, although the coroutine may be far from its end.
 */
public final class CoroutineCall extends AbstractCoroutineContextElement
    implements ThreadContextElement<Scope> {
  private static final CoroutineContext.Key<CoroutineCall> KEY = new CoroutineContext.Key<>() {};

  private final AsyncInvocation call;
  private final Continuation<Object> caller;
  private final @Nullable CoroutineCall outer;
  private final Set<Job> jobs = ConcurrentHashMap.newKeySet();

  /** The continuation is the last argument of the suspending function. */
  @SuppressWarnings("unchecked")
  public CoroutineCall(AsyncInvocation call, Object continuation) {
    super(KEY);
    this.call = call;
    this.caller = (Continuation<Object>) continuation;
    this.outer = caller.getContext().get(KEY);
  }

  /** The caller's continuation, with this element in the context that the function inherits. */
  public Object continuation() {
    CoroutineContext context = caller.getContext().plus(this);
    return new Continuation<Object>() {
      @Override
      public CoroutineContext getContext() {
        return context;
      }

      @Override
      public void resumeWith(Object result) {
        caller.resumeWith(result);
      }
    };
  }

  /** Makes the call last until its cancelled jobs have ended. */
  public void outlastCancelledJobs() {
    for (Job job : jobs) {
      if (job.isCancelled() && call.scope().enter()) {
        onEnd(job, call.scope()::leave);
      }
    }
  }

  @Override
  public Scope updateThreadContext(CoroutineContext context) {
    Job job = context.get(Job.Key);
    if (job != null) {
      follow(job);
    }
    return call.enterThread();
  }

  @Override
  public void restoreThreadContext(CoroutineContext context, Scope entered) {
    entered.close();
  }

  /** A call through a proxy is no child of its caller's job, so the outer calls follow it too. */
  private void follow(Job job) {
    if (jobs.add(job)) {
      onEnd(job, () -> jobs.remove(job));
      if (outer != null) {
        outer.follow(job);
      }
    }
  }

  private static void onEnd(Job job, Runnable action) {
    job.invokeOnCompletion(
        cause -> {
          action.run();
          return Unit.INSTANCE;
        });
  }
}
