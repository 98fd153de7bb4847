package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.engine.Holding.Duty;
import io.github.batonlock.internal.time.Scheduler;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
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
    Release release = prepare(holding, duty, true);
    if (release != null) {
      release.sendNow();
    }
    return duty != Duty.REPEAT;
  }

  /** Does not block. The future says whether the lease lasted until its release. */
  CompletableFuture<Boolean> releaseAsync(Holding holding) {
    return releaseAsync(holding, true);
  }

  /** Returns whether this was the first release of any of them. */
  boolean releaseAll(List<Holding> group) {
    return releaseAll(group, true);
  }

  CompletableFuture<Void> releaseAllAsync(List<Holding> group) {
    return releaseAllAsync(group, true);
  }

  /** Frees the leases of a group that reached no caller. Their minimums do not count. */
  void discardAll(List<Holding> group) {
    releaseAll(group, false);
  }

  CompletableFuture<Void> discardAllAsync(List<Holding> group) {
    return releaseAllAsync(group, false);
  }

  /** Frees, in the background, a lease that reached no caller. Its minimum does not count. */
  void releaseUnwanted(Holding holding) {
    Release release = prepare(holding, holding.beginRelease(), false);
    if (release != null) {
      release.leaveToBackground();
    }
  }

  /**
   * The last name goes first, so that the next group finds the rest free when it gets the first.
   * After a failure the others go on in the background, or each would take a timeout of its own.
   */
  private boolean releaseAll(List<Holding> group, boolean used) {
    boolean first = false;
    Deque<Release> releases = new ArrayDeque<>(group.size());
    for (Holding holding : group) {
      Duty duty = holding.beginRelease();
      first |= duty != Duty.REPEAT;
      Release release = prepare(holding, duty, used);
      if (release != null) {
        releases.push(release);
      }
    }
    boolean answered = true;
    while (answered && !releases.isEmpty()) {
      answered = releases.pop().sendNow();
    }
    releases.forEach(Release::leaveToBackground);
    return first;
  }

  private CompletableFuture<Void> releaseAllAsync(List<Holding> group, boolean used) {
    CompletableFuture<?>[] answers = new CompletableFuture<?>[group.size()];
    for (int i = answers.length - 1; i >= 0; i--) {
      answers[i] = releaseAsync(group.get(i), used);
    }
    return CompletableFuture.allOf(answers);
  }

  private CompletableFuture<Boolean> releaseAsync(Holding holding, boolean used) {
    Release release = prepare(holding, holding.beginRelease(), used);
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

  /** Null if there is nothing to send. {@code used} is false if no caller got the lease. */
  private @Nullable Release prepare(Holding holding, Duty duty, boolean used) {
    Claim claim =
        switch (duty) {
          case FREE -> holding.claim;
          case CLEAN_UP -> withNewPass(holding.claim);
          // A lock outlasts its holdAtMost by the margin, and would be in its own group's way.
          case NONE -> used ? null : withNewPass(holding.claim);
          case REPEAT -> null;
        };
    if (claim == null) {
      return null;
    }
    Release release = new Release(holding, claim, duty == Duty.FREE, used);
    if (release.restOfMinimum() > 0) {
      holding.afterRenewals(() -> repeatLater(holding));
    }
    return release;
  }

  /**
   * A release within the minimum only shortens the lock. A renewal that is still on its way may
   * arrive later and undo that, so the release is then sent again.
   */
  private Runnable repeatLater(Holding holding) {
    Claim claim = withNewPass(holding.claim);
    return claim == null ? () -> {} : new Release(holding, claim, false, true)::leaveToBackground;
  }

  private @Nullable Claim withNewPass(Claim claim) {
    Lifetime.Pass pass = lifetime.extend();
    return pass == null ? null : new Claim(claim.name(), claim.owner(), pass);
  }

  private final class Release {
    private final Holding holding;
    private final Claim claim;
    private final boolean wasHeld;
    private final boolean used;
    private final long held;

    Release(Holding holding, Claim claim, boolean wasHeld, boolean used) {
      this.holding = holding;
      this.claim = claim;
      this.wasHeld = wasHeld;
      this.used = used;
      this.held = holding.heldFor();
    }

    long restOfMinimum() {
      return used ? holding.terms.restOfMinimum(holding.heldFor()) : 0;
    }

    /** Blocks for the request, and returns whether the store answered. */
    boolean sendNow() {
      try {
        finish(requests.call(claim.name(), this::findsGone), null);
        return true;
      } catch (LockStoreException e) {
        finish(false, e);
        return false;
      }
    }

    /** Does not block. */
    void leaveToBackground() {
      retries.start(claim, holding.terms.ask(0), () -> send(restOfMinimum()));
      tellReleased();
    }

    /** Sends the release. Returns true if the lock had been lost after all. */
    boolean findsGone() {
      long sentAt = scheduler.now();
      long rest = restOfMinimum();
      // "Not yours" proves a loss only if it comes before this time. A later one may just mean that
      // the lock lapsed while the request was on its way.
      long provesLossUntil =
          Math.min(holding.deadline(), rest > 0 ? Terms.deadline(sentAt, rest) : Long.MAX_VALUE);
      boolean wasOurs = send(rest);
      return !wasOurs && scheduler.now() < provesLossUntil;
    }

    void finish(boolean gone, @Nullable Throwable failure) {
      if (failure != null) {
        events.retrying("release", claim.name(), Failures.of(failure));
        leaveToBackground();
        return;
      }
      if (wasHeld && gone) {
        holding.foundGone();
      } else {
        tellReleased();
      }
      claim.pass().end();
    }

    private boolean send(long restOfMinimum) {
      if (!used) {
        return store.passOn(claim);
      }
      return restOfMinimum > 0
          ? store.releaseAfter(claim, restOfMinimum)
          : store.release(claim.name(), claim.owner());
    }

    private void tellReleased() {
      if (wasHeld) {
        events.released(holding, held, restOfMinimum());
      }
    }
  }
}
