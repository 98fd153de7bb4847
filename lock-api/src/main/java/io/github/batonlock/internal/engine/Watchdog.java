package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.engine.Holding.Request;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Sends the renewals that are due, in batches if the store can, and gives each lease its answer.
 */
final class Watchdog {
  private static final int MAX_BATCH = 1000;

  private final Engine engine;
  private final @Nullable BatchRenewal batches;
  private final Queue<Holding> due = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean jobQueued = new AtomicBoolean();

  Watchdog(Engine engine, @Nullable BatchRenewal batches) {
    this.engine = engine;
    this.batches = batches;
  }

  /** Does not block. */
  void renew(Holding holding) {
    BatchRenewal batching = batches;
    if (batching == null) {
      engine.scheduler.renew(() -> renewAlone(holding));
    } else {
      due.add(holding);
      queueJob(batching);
    }
  }

  private void queueJob(BatchRenewal batching) {
    if (jobQueued.compareAndSet(false, true)) {
      engine.scheduler.renew(() -> renewDue(batching));
    }
  }

  private void renewAlone(Holding holding) {
    Request request = holding.beginRenewal();
    if (request == null) {
      return;
    }
    Renewal renewal = renewalFor(request);
    boolean stillOurs;
    try {
      stillOurs = engine.store.renew(renewal.name(), renewal.owner(), renewal.lease());
    } catch (Throwable e) {
      failed(request, e);
      return;
    }
    holding.renewalAnswered(request, stillOurs);
  }

  private void renewDue(BatchRenewal batching) {
    // Cleared first, so that a lease that falls due too late for this job queues another job.
    jobQueued.set(false);
    List<Request> requests = takeDue();
    if (!due.isEmpty()) {
      queueJob(batching);
    }
    if (requests.isEmpty()) {
      return;
    }
    List<CompletableFuture<Boolean>> answers;
    try {
      answers = batching.renewAll(requests.stream().map(Watchdog::renewalFor).toList());
      if (answers.size() != requests.size()) {
        throw new IllegalStateException("renewAll must return one future for each renewal");
      }
    } catch (Throwable e) {
      requests.forEach(request -> failed(request, e));
      return;
    }
    for (int i = 0; i < requests.size(); i++) {
      Request request = requests.get(i);
      var unused =
          answers
              .get(i)
              .thenAccept(stillOurs -> request.holding().renewalAnswered(request, stillOurs))
              .exceptionally(
                  wrapped -> {
                    failed(request, Objects.requireNonNullElse(wrapped.getCause(), wrapped));
                    return null;
                  });
    }
  }

  private List<Request> takeDue() {
    List<Request> requests = new ArrayList<>();
    for (Holding holding; requests.size() < MAX_BATCH && (holding = due.poll()) != null; ) {
      Request request = holding.beginRenewal();
      if (request != null) {
        requests.add(request);
      }
    }
    return requests;
  }

  private void failed(Request request, Throwable thrown) {
    LockStoreException failure = Engine.asStoreFailure(thrown);
    request.holding().renewalFailed(failure);
    engine.events.failedUnseen("renew", request.holding().name(), failure);
  }

  private static Renewal renewalFor(Request request) {
    Claim claim = request.holding().claim();
    return Renewal.of(claim.name(), claim.owner(), Duration.ofNanos(request.asked()));
  }
}
