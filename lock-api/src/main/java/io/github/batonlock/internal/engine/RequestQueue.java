package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Scheduler;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how many requests are in flight. The rest wait their turn, in order.
 *
 * <p>While the store is silent, each request takes a whole timeout, and a long queue would take
 * minutes. So if a request fails and no other was answered meanwhile, all that wait fail with it.
 */
final class RequestQueue {
  /** How many of Baton's threads send requests at once. */
  private static final int MAX_WORKERS = 32;

  /** How many callers may send a request on their own thread, which saves two thread switches. */
  private static final int MAX_CALLERS = 256;

  interface Request {
    /**
     * Sends the request and handles its answer, or throws {@link LockStoreException}. Returns false
     * if there was no longer anything to send.
     */
    boolean send();

    /** {@link #send} threw this. */
    void failed(LockStoreException failure);

    /** The request is not going to be sent. Other requests are given the same instance. */
    void dropped(LockStoreException failure);
  }

  private final Scheduler scheduler;
  private final AtomicInteger callers = new AtomicInteger();
  private final Guard guard = new Guard();
  private final Queue<Request> waiting = new ArrayDeque<>();
  private int workers;
  private long answers;

  RequestQueue(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Does not block. */
  void submit(Request request) {
    guard.run(
        () -> {
          if (workers == MAX_WORKERS) {
            waiting.add(request);
          } else {
            workers++;
            guard.afterwards(() -> scheduler.request(() -> work(request)));
          }
        });
  }

  /** Sends the request on this thread if that is safe and within bounds, or else submits it. */
  void sendOrSubmit(Request request) {
    if (!admitCaller()) {
      submit(request);
      return;
    }
    try {
      request.send();
    } catch (LockStoreException e) {
      request.failed(e);
    } finally {
      callers.decrementAndGet();
    }
  }

  /** Returns the request's answer or throws its failure. An interrupt does not end the wait. */
  <T> T call(Supplier<T> request) {
    if (admitCaller()) {
      try {
        return request.get();
      } finally {
        callers.decrementAndGet();
      }
    }
    Scheduler.Signal done = scheduler.signal();
    Call<T> call = new Call<>(request, new CompletableFuture<>());
    var unused = call.answer.whenComplete((answer, failure) -> done.raise());
    submit(call);
    done.awaitUninterruptibly();
    try {
      return call.answer.join();
    } catch (CompletionException e) {
      throw Failures.of(e.getCause() == null ? e : e.getCause());
    }
  }

  /** The future is completed on a thread that sends requests, so users must not be given it. */
  <T> CompletableFuture<T> callAsync(Supplier<T> request) {
    Call<T> call = new Call<>(request, new CompletableFuture<>());
    submit(call);
    return call.answer;
  }

  private boolean admitCaller() {
    return scheduler.callerMayRequest()
        && callers.getAndUpdate(count -> Math.min(count + 1, MAX_CALLERS)) < MAX_CALLERS;
  }

  private void work(Request first) {
    for (Request request = first; request != null; ) {
      long answersBefore = guard.get(() -> answers);
      boolean answered = false;
      try {
        answered = request.send();
      } catch (RuntimeException | Error e) {
        LockStoreException failure = Failures.of(e);
        request.failed(failure);
        dropAllIfSilent(answersBefore, failure);
      }
      request = next(answered);
    }
  }

  private @Nullable Request next(boolean answered) {
    return guard.<@Nullable Request>get(
        () -> {
          answers += answered ? 1 : 0;
          workers -= waiting.isEmpty() ? 1 : 0;
          return waiting.poll();
        });
  }

  private void dropAllIfSilent(long answersBefore, LockStoreException failure) {
    guard.run(
        () -> {
          if (answers != answersBefore || !Failures.mayPass(failure) || waiting.isEmpty()) {
            return;
          }
          List<Request> dropped = List.copyOf(waiting);
          waiting.clear();
          LockStoreException notSent =
              new StoreUnavailableException(
                  "Not sent, because the requests ahead of it failed: " + failure.getMessage(),
                  failure);
          guard.afterwards(() -> dropped.forEach(request -> request.dropped(notSent)));
        });
  }

  private record Call<T>(Supplier<T> request, CompletableFuture<T> answer) implements Request {
    @Override
    public boolean send() {
      answer.complete(request.get());
      return true;
    }

    @Override
    public void failed(LockStoreException failure) {
      answer.completeExceptionally(failure);
    }

    @Override
    public void dropped(LockStoreException failure) {
      failed(Failures.copyOf(failure));
    }
  }
}
