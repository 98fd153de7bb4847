package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.engine.Holding.Request;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.spi.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** Decides when each lease is renewed, and sends the renewals, in batches if the store can. */
final class Watchdog {
  private static final int MAX_BATCH = 1000;

  /**
   * A handed-over grant can be shorter than the lease, and is then renewed after this time. Most
   * contended sections end sooner, and so save that request.
   */
  private static final long EXTEND_SHORT_GRANT_AFTER = MILLISECONDS.toNanos(100);

  private final StoreGateway store;
  private final Scheduler scheduler;
  private final Events events;
  private final Queue<Holding> due = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean jobQueued = new AtomicBoolean();

  Watchdog(StoreGateway store, Scheduler scheduler, Events events) {
    this.store = store;
    this.scheduler = scheduler;
    this.events = events;
  }

  /** Plans the first renewal of a new lease. */
  void watch(Holding holding, Grant grant) {
    long first = grant.sentAt() + Math.min(holding.terms.renewEvery(), grant.lasts() / 3);
    if (grant.lasts() < holding.terms.ask(0)) {
      first = Math.min(first, holding.grantedAt + EXTEND_SHORT_GRANT_AFTER);
    }
    holding.wakeAt(first);
  }

  /** Renews a lease that is due, and then plans its next renewal. Does not block. */
  void renew(Holding holding) {
    if (store.renewsInBatches()) {
      due.add(holding);
      queueJob();
    } else {
      scheduler.renew(() -> renewAlone(holding));
    }
  }

  /**
   * Renews a lease on this thread, beside the planned renewals, and throws if the store fails.
   * Returns false if the lease had ended, so that nothing was sent.
   */
  boolean renewNow(Holding holding) {
    Request request = holding.beginRenewal();
    if (request == null) {
      return false;
    }
    boolean stillOurs;
    try {
      stillOurs = store.renew(holding.claim, request.asked());
    } catch (LockStoreException e) {
      holding.renewalFailed(e);
      throw e;
    }
    holding.renewalAnswered(request, stillOurs);
    return true;
  }

  private void renewAlone(Holding holding) {
    long sentAt = scheduler.now();
    try {
      renewNow(holding);
      planNext(holding, sentAt);
    } catch (LockStoreException e) {
      planRetry(holding, e);
    }
  }

  private void queueJob() {
    if (jobQueued.compareAndSet(false, true)) {
      scheduler.renew(this::renewDue);
    }
  }

  private void renewDue() {
    // Cleared first, so that a lease that falls due too late for this job queues another job.
    jobQueued.set(false);
    List<Request> requests = takeDue();
    if (!due.isEmpty()) {
      queueJob();
    }
    if (requests.isEmpty()) {
      return;
    }
    List<CompletableFuture<Boolean>> answers;
    try {
      answers = store.renewAll(requests.stream().map(Watchdog::renewalFor).toList());
    } catch (LockStoreException e) {
      requests.forEach(request -> failed(request, e));
      return;
    }
    for (int i = 0; i < requests.size(); i++) {
      Request request = requests.get(i);
      var unused =
          answers
              .get(i)
              .thenAccept(stillOurs -> answered(request, stillOurs))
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

  private void answered(Request request, boolean stillOurs) {
    request.holding().renewalAnswered(request, stillOurs);
    planNext(request.holding(), request.sentAt());
  }

  private void failed(Request request, Throwable thrown) {
    LockStoreException failure = Failures.of(thrown);
    request.holding().renewalFailed(failure);
    planRetry(request.holding(), failure);
  }

  private static void planNext(Holding holding, long sentAt) {
    holding.wakeAt(sentAt + holding.terms.renewEvery());
  }

  private void planRetry(Holding holding, LockStoreException failure) {
    holding.wakeAt(scheduler.now() + holding.terms.retryEvery());
    events.retrying("renew", holding.name(), failure);
  }

  private static Renewal renewalFor(Request request) {
    Claim claim = request.holding().claim;
    return Renewal.of(claim.name(), claim.owner(), Duration.ofNanos(request.asked()));
  }
}
