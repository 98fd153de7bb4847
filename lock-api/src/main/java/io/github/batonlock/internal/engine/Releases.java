package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.engine.Holding.Duty;
import io.github.batonlock.internal.time.Scheduler;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gives up leases, and finds out whether they lasted to the end. A release is sent once from here.
 * If that fails, {@link BackgroundReleases} goes on with it.
 */
final class Releases {
  private final StoreGateway store;
  private final RequestQueue requests;
  private final BackgroundReleases retries;
  private final Lifetime lifetime;
  private final Scheduler scheduler;
  private final Events events;

  Releases(
      StoreGateway store,
      RequestQueue requests,
      Lifetime lifetime,
      Scheduler scheduler,
      Events events) {
    this.store = store;
    this.requests = requests;
    this.retries =
        new BackgroundReleases(
            requests, lifetime, scheduler, (name, e) -> events.retrying("release", name, e));
    this.lifetime = lifetime;
    this.scheduler = scheduler;
    this.events = events;
  }

  /** Blocks for one request. Returns whether this was the lease's first release. */
  boolean release(Holding holding) {
    Duty duty = holding.beginRelease();
    Release release = prepare(holding, duty);
    if (release != null) {
      try {
        release.finish(requests.call(holding.name(), release::findsGone), null);
      } catch (LockStoreException e) {
        release.finish(false, e);
      }
    }
    return duty != Duty.REPEAT;
  }

  /** Does not block. The future says whether the lease lasted until its release. */
  CompletableFuture<Boolean> releaseAsync(Holding holding) {
    Release release = prepare(holding, holding.beginRelease());
    if (release == null) {
      return CompletableFuture.completedFuture(!holding.isLost());
    }
    CompletableFuture<Boolean> result = new CompletableFuture<>();
    var unused =
        requests
            .callAsync(holding.name(), release::findsGone)
            .whenComplete(
                (gone, failure) ->
                    scheduler.completeForHolder(
                        () -> {
                          release.finish(failure == null && gone, failure);
                          result.complete(!holding.isLost());
                        }));
    return result;
  }

  /** Frees, in the background, a lease that reached no caller. Its minimum does not count. */
  void releaseUnwanted(Holding holding) {
    if (holding.beginRelease() == Duty.FREE) {
      retries.start(holding.claim, holding.terms.ask(0), () -> store.passOn(holding.claim));
      events.released(holding.name(), holding.heldFor());
    }
  }

  /** Null if there is nothing to send. */
  private @Nullable Release prepare(Holding holding, Duty duty) {
    Claim claim =
        switch (duty) {
          case FREE -> holding.claim;
          case CLEAN_UP -> withNewPass(holding.claim);
          case NONE, REPEAT -> null;
        };
    if (claim == null) {
      return null;
    }
    long held = holding.heldFor();
    if (holding.terms.restOfMinimum(held) > 0) {
      holding.afterRenewals(() -> repeatLater(holding));
    }
    return new Release(holding, claim, duty == Duty.FREE, held);
  }

  /**
   * A release within the minimum only shortens the lock. A renewal that is still on its way may
   * arrive later and undo that, so the release is then sent again.
   */
  private Runnable repeatLater(Holding holding) {
    Claim claim = withNewPass(holding.claim);
    return claim == null ? () -> {} : () -> releaseInBackground(holding, claim);
  }

  private void releaseInBackground(Holding holding, Claim claim) {
    Terms terms = holding.terms;
    retries.start(claim, terms.ask(0), () -> send(claim, terms.restOfMinimum(holding.heldFor())));
  }

  private boolean send(Claim claim, long restOfMinimum) {
    return restOfMinimum > 0
        ? store.releaseAfter(claim, restOfMinimum)
        : store.release(claim.name(), claim.owner());
  }

  private @Nullable Claim withNewPass(Claim claim) {
    Lifetime.Pass pass = lifetime.extend();
    return pass == null ? null : new Claim(claim.name(), claim.owner(), pass);
  }

  private final class Release {
    private final Holding holding;
    private final Claim claim;
    private final boolean wasHeld;
    private final long held;

    Release(Holding holding, Claim claim, boolean wasHeld, long held) {
      this.holding = holding;
      this.claim = claim;
      this.wasHeld = wasHeld;
      this.held = held;
    }

    /** Sends the release. Returns true if the lock had been lost after all. */
    boolean findsGone() {
      long sentAt = scheduler.now();
      long rest = holding.terms.restOfMinimum(sentAt - holding.grantedAt);
      // "Not yours" proves a loss only if it comes before this time. A later one may just mean that
      // the lock lapsed while the request was on its way.
      long provesLossUntil =
          Math.min(holding.deadline(), rest > 0 ? Terms.deadline(sentAt, rest) : Long.MAX_VALUE);
      boolean wasOurs = send(claim, rest);
      return !wasOurs && scheduler.now() < provesLossUntil;
    }

    void finish(boolean gone, @Nullable Throwable failure) {
      if (failure != null) {
        events.retrying("release", claim.name(), Failures.of(failure));
        releaseInBackground(holding, claim);
      }
      if (wasHeld && gone) {
        holding.foundGone();
      } else if (wasHeld) {
        events.released(claim.name(), held);
      }
      if (failure == null) {
        claim.pass().end();
      }
    }
  }
}
