package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/**
 * Releases that no caller waits for. Each is tried until the store answers or the lock has lapsed,
 * and then its claim's pass ends.
 */
final class BackgroundReleases {
  /**
   * Past this many, a release that fails is not tried again, and its lock lapses. Otherwise a long
   * outage could fill the heap with retries.
   */
  private static final int MAX_RETRYING = 10_000;

  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(20);
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(500);
  private static final long SHORTEST_EFFORT = SECONDS.toNanos(5);

  private final RequestQueue requests;
  private final Lifetime lifetime;
  private final Scheduler scheduler;
  private final BiConsumer<String, LockStoreException> onFailure;
  private final AtomicInteger retrying = new AtomicInteger();

  BackgroundReleases(
      RequestQueue requests,
      Lifetime lifetime,
      Scheduler scheduler,
      BiConsumer<String, LockStoreException> onFailure) {
    this.requests = requests;
    this.lifetime = lifetime;
    this.scheduler = scheduler;
    this.onFailure = onFailure;
  }

  /** Does not block. {@code lasts} is the longest that the claim may hold the lock. */
  void start(Claim claim, long lasts, Runnable release) {
    requests.submit(new Pending(claim, lasts, release));
  }

  private final class Pending implements QueuedRequest {
    private final Claim claim;
    private final long lasts;
    private final Runnable release;
    private final long startedAt = scheduler.now();
    private long pause = FIRST_PAUSE;
    private boolean counted;

    Pending(Claim claim, long lasts, Runnable release) {
      this.claim = claim;
      this.lasts = lasts;
      this.release = release;
    }

    @Override
    public String name() {
      return claim.name();
    }

    @Override
    public boolean send() {
      boolean worthSending = !isGivenUp();
      if (worthSending) {
        release.run();
      }
      end();
      return worthSending;
    }

    @Override
    public void failed(LockStoreException failure) {
      onFailure.accept(claim.name(), failure);
      long next = scheduler.now() + pause;
      pause = Math.min(pause * 2, LONGEST_PAUSE);
      retryAt(next);
    }

    @Override
    public void dropped(LockStoreException failure) {
      if (isGivenUp()) {
        end();
      } else {
        retryAt(scheduler.now() + LONGEST_PAUSE);
      }
    }

    private void retryAt(long time) {
      counted = counted || retrying.getAndUpdate(n -> Math.min(n + 1, MAX_RETRYING)) < MAX_RETRYING;
      if (counted) {
        scheduler.alarm(() -> requests.submit(this)).set(time);
      } else {
        end();
      }
    }

    private boolean isGivenUp() {
      long lapsed = startedAt + Math.max(lasts, SHORTEST_EFFORT);
      return scheduler.now() >= Math.min(lapsed, lifetime.graceEnd(startedAt));
    }

    private void end() {
      if (counted) {
        retrying.decrementAndGet();
      }
      claim.pass().end();
    }
  }
}
