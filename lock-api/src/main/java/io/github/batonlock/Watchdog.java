package io.github.batonlock;

import io.github.batonlock.Lease.Request;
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
  private final Queue<Lease> due = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean jobQueued = new AtomicBoolean();

  Watchdog(Engine engine, @Nullable BatchRenewal batches) {
    this.engine = engine;
    this.batches = batches;
  }

  /** Does not block. */
  void renew(Lease lease) {
    BatchRenewal batching = batches;
    if (batching == null) {
      engine.scheduler.renew(() -> renewAlone(lease));
    } else {
      due.add(lease);
      queueJob(batching);
    }
  }

  private void queueJob(BatchRenewal batching) {
    if (jobQueued.compareAndSet(false, true)) {
      engine.scheduler.renew(() -> renewDue(batching));
    }
  }

  private void renewAlone(Lease lease) {
    Request request = lease.beginRenewal();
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
    lease.renewalAnswered(request, stillOurs);
  }

  private void renewDue(BatchRenewal batching) {
    jobQueued.set(false); // First, so that a lease that this job misses queues the next.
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
              .thenAccept(stillOurs -> request.lease().renewalAnswered(request, stillOurs))
              .exceptionally(
                  wrapped -> {
                    failed(request, Objects.requireNonNullElse(wrapped.getCause(), wrapped));
                    return null;
                  });
    }
  }

  private List<Request> takeDue() {
    List<Request> requests = new ArrayList<>();
    for (Lease lease; requests.size() < MAX_BATCH && (lease = due.poll()) != null; ) {
      Request request = lease.beginRenewal();
      if (request != null) {
        requests.add(request);
      }
    }
    return requests;
  }

  private void failed(Request request, Throwable thrown) {
    LockStoreException failure = Engine.asStoreFailure(thrown);
    request.lease().renewalFailed(failure);
    engine.events.failedUnseen("renew", request.lease().name(), failure);
  }

  private static Renewal renewalFor(Request request) {
    Claim claim = request.lease().claim();
    return Renewal.of(claim.name(), claim.owner(), Duration.ofNanos(request.asked()));
  }
}
