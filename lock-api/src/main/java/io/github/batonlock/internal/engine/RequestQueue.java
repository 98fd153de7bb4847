package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Bounds how many requests are in flight. The rest wait in the queue of their server. */
final class RequestQueue {
  /** How many callers may send a request on their own thread, which saves two thread switches. */
  private static final int MAX_CALLERS = 256;

  private static final int MAX_WORKERS = 32;

  private final int mostCallers;
  private final int mostWorkers;
  private final StoreGateway store;
  private final Scheduler scheduler;
  private final AtomicInteger callers = new AtomicInteger();
  private final Map<Object, ServerQueue> byServer = new ConcurrentHashMap<>();

  /** {@code atOnce} lowers the bounds, for callers and for Baton's threads each. */
  RequestQueue(StoreGateway store, Scheduler scheduler, int atOnce) {
    this.mostCallers = Math.min(MAX_CALLERS, atOnce);
    this.mostWorkers = Math.min(MAX_WORKERS, atOnce);
    this.store = store;
    this.scheduler = scheduler;
  }

  /** Does not block. */
  void submit(QueuedRequest request) {
    queueOf(request).submit(request);
  }

  /** A poll has become an ask. If it still waits for its turn, it joins the asks. */
  void promote(QueuedRequest request) {
    queueOf(request).promote(request);
  }

  /** Sends the request on this thread if that is safe and within bounds, or else submits it. */
  void sendOrSubmit(QueuedRequest request) {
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
  <T> T call(String name, Supplier<T> request) {
    if (admitCaller()) {
      try {
        return request.get();
      } finally {
        callers.decrementAndGet();
      }
    }
    Scheduler.Signal done = scheduler.signal();
    Call<T> call = new Call<>(name, request, new CompletableFuture<>());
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
  <T> CompletableFuture<T> callAsync(String name, Supplier<T> request) {
    Call<T> call = new Call<>(name, request, new CompletableFuture<>());
    submit(call);
    return call.answer;
  }

  private ServerQueue queueOf(QueuedRequest request) {
    return byServer.computeIfAbsent(
        store.serverOf(request.name()), server -> new ServerQueue(store, scheduler, mostWorkers));
  }

  private boolean admitCaller() {
    return scheduler.callerMayRequest()
        && callers.getAndUpdate(count -> Math.min(count + 1, mostCallers)) < mostCallers;
  }

  private record Call<T>(String name, Supplier<T> request, CompletableFuture<T> answer)
      implements QueuedRequest {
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
