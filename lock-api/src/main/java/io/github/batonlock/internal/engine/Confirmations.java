package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Asks the store, for a holder that cannot wait for the next renewal, whether it has the lock. */
final class Confirmations {
  private final Watchdog watchdog;
  private final RequestQueue requests;
  private final Lifetime lifetime;
  private final Scheduler scheduler;
  private final Events events;

  Confirmations(
      Watchdog watchdog,
      RequestQueue requests,
      Lifetime lifetime,
      Scheduler scheduler,
      Events events) {
    this.watchdog = watchdog;
    this.requests = requests;
    this.lifetime = lifetime;
    this.scheduler = scheduler;
    this.events = events;
  }

  void confirm(Holding holding) {
    holding.ensureValid();
    try {
      requests.call(holding.name(), () -> renew(holding));
    } catch (LockStoreException e) {
      conclude(holding, e);
    }
    conclude(holding, null);
  }

  CompletableFuture<Void> confirmAsync(Holding holding) {
    if (!holding.isValid()) {
      return CompletableFuture.failedFuture(holding.loss());
    }
    return requests
        .callAsync(holding.name(), () -> renew(holding))
        .<Void>handleAsync(
            (sent, failure) -> {
              conclude(holding, failure == null ? null : Failures.of(failure));
              return null;
            },
            scheduler::completeForHolder);
  }

  /** It has a pass of its own, because the lease may be released while the request is out. */
  private boolean renew(Holding holding) {
    Lifetime.Pass pass = lifetime.extend();
    if (pass == null) {
      return false;
    }
    try {
      return watchdog.renewNow(holding);
    } finally {
      pass.end();
    }
  }

  /** A loss is thrown in preference to a failure, because it is the final answer. */
  private void conclude(Holding holding, @Nullable LockStoreException failure) {
    if (failure != null) {
      events.failed(holding.name(), failure);
    }
    holding.ensureValid();
    if (failure != null) {
      throw failure;
    }
  }
}
