package io.github.batonlock.internal.engine;

import io.github.batonlock.Holder;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStatus;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.Activity;
import io.github.batonlock.internal.BoundAbility;
import io.github.batonlock.internal.InterruptSafe;
import io.github.batonlock.internal.LossFeed;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.internal.time.ThreadScheduler;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Wires the parts behind one {@link Locks}, and is the API's way to them. Waits are nanoseconds.
 */
public final class Engine implements Activity {
  /** For callers and for Baton's threads each. */
  private static final int LISTINGS_AT_ONCE = 2;

  private final Terms defaults;
  private final Scheduler scheduler;
  private final Events events;
  private final StoreGateway store;
  private final Lifetime lifetime;
  private final RequestQueue asks;
  private final RequestQueue listings;
  private final Holdings holdings;
  private final Releases releases;
  private final Confirmations confirmations;
  private final Lines lines;
  private final Waiting waiting;
  private final Candidates candidates;

  public Engine(
      LockStore opened,
      Terms defaults,
      String label,
      List<LockListener> listeners,
      LossFactory losses) {
    this.defaults = defaults;
    this.scheduler = opened.ability(Scheduler.class).orElseGet(() -> threads(opened, defaults));
    this.events = new Events(listeners, scheduler);
    this.store = new StoreGateway(opened, this::freed);
    this.lifetime = new Lifetime(scheduler, store::close);

    // Holders have a queue of their own, so that no number of waiters can delay a release.
    RequestQueue ofHolders = new RequestQueue(store, scheduler, Integer.MAX_VALUE);
    Watchdog watchdog = new Watchdog(store, scheduler, events);
    this.holdings = new Holdings(scheduler, watchdog, events, losses);
    this.releases = new Releases(store, ofHolders, lifetime, scheduler, events);
    this.confirmations = new Confirmations(watchdog, ofHolders, lifetime, scheduler, events);

    this.asks = new RequestQueue(store, scheduler, store.asksAtOnce());
    this.listings = new RequestQueue(store, scheduler, LISTINGS_AT_ONCE);
    // Their failures are not logged. The caller has seen the outage, and held no lock.
    BackgroundReleases withdrawals =
        new BackgroundReleases(asks, lifetime, scheduler, events::failedInBackground);
    Places places = new Places(store, asks, withdrawals, holdings, new OwnerIds(label), scheduler);
    this.lines = new Lines(places, lifetime, events);
    this.waiting = new Waiting(defaults, store, lines, releases, scheduler, events);
    this.candidates = new Candidates(waiting, lifetime);

    opened.ability(LossFeed.class).ifPresent(feed -> feed.onLoss(holdings::gone));
    for (LockListener listener : listeners) {
      if (listener instanceof Activity.Watcher watcher) {
        watcher.watch(this);
      }
    }
  }

  /** One request, which an interrupt does not end. Empty if the lock is busy. */
  public Optional<Holding> tryAcquire(String name, Terms terms) {
    return Optional.ofNullable(blocking(name, terms, 0).tryOnce(lines, events).holding());
  }

  public Answer acquire(String name, Terms terms, long wait) throws InterruptedException {
    return blocking(name, terms, wait).await(lines, holdings, events);
  }

  /**
   * Waits without a thread. If the wait fails, so does the future. Otherwise {@code deliver} gets
   * the answer. It returns false if nobody wants the lease in it any more, which is then passed on.
   */
  public void acquireAsync(
      String name, Terms terms, long wait, CompletableFuture<?> future, Predicate<Answer> deliver) {
    waiting.acquireAsync(name, terms.withDefaultAtMost(defaults), wait, future, deliver);
  }

  /** Like {@link #tryAcquire}, for members that are in the order of their names. */
  public Group.Outcome tryAcquireAll(List<Group.Member> members) {
    return blockForAll(members, 0, one -> one.tryOnce(lines, events));
  }

  public Group.Outcome acquireAll(List<Group.Member> members, long wait)
      throws InterruptedException {
    return blockForAll(members, wait, one -> one.await(lines, holdings, events));
  }

  /** Like {@link #acquireAsync}, for a group. */
  public void acquireAllAsync(
      List<Group.Member> members,
      long wait,
      CompletableFuture<?> future,
      Predicate<Group.Outcome> deliver) {
    try {
      Group group = new Group(members, wait, waiting);
      new FutureGroupWait(group, future, deliver, lifetime.admit(), waiting).start();
    } catch (IllegalStateException | UnsupportedOperationException refused) {
      future.completeExceptionally(refused);
    }
  }

  /** The default {@code holdAtMost} does not apply: a leader is meant to stay. */
  public Candidate lead(String name, Terms terms, Candidate.Task task) {
    return candidates.enter(name, terms, task);
  }

  /** Returns whether this was the lease's first release. */
  public boolean release(Holding holding) {
    return releases.release(holding);
  }

  public CompletableFuture<Boolean> releaseAsync(Holding holding) {
    return releases.releaseAsync(holding);
  }

  /** Returns whether this was the first release of any of them. */
  public boolean releaseAll(List<Holding> group) {
    return releases.releaseAll(group);
  }

  public CompletableFuture<Void> releaseAllAsync(List<Holding> group) {
    return releases.releaseAllAsync(group);
  }

  /** Frees leases under which no work was done, whatever their minimum. Does not block. */
  CompletableFuture<Void> discardAllAsync(List<Holding> group) {
    return releases.discardAllAsync(group);
  }

  public void confirm(Holding holding) {
    confirmations.confirm(holding);
  }

  public CompletableFuture<Void> confirmAsync(Holding holding) {
    return confirmations.confirmAsync(holding);
  }

  /**
   * Says that only the acquiring thread can release the lease. If that thread has ended when a
   * renewal is due, the action runs and the lease is released.
   */
  public void bindToThread(Holding holding, Runnable afterItEnds) {
    holding.bindToThread(
        () -> {
          afterItEnds.run();
          events.threadEnded(holding.name(), Objects.requireNonNull(holding.thread).getName());
          var unused = releases.releaseAsync(holding);
        });
  }

  public Optional<Holder> holder(String name) {
    return call(name, store.inspection(name));
  }

  public LockStatus status(String name) {
    return call(name, store.status(name));
  }

  /**
   * A listing can take many requests, so it stays out of the queue of the asks. Listeners do not
   * hear of its failure, which is about no one lock.
   */
  public List<LockStatus> held(String prefix, int limit) {
    Supplier<List<LockStatus>> request = store.held(prefix, limit);
    Lifetime.Pass pass = lifetime.admit();
    try {
      return listings.call(prefix, request).stream()
          .sorted(Comparator.comparing(LockStatus::name))
          .toList();
    } catch (LockStoreException e) {
      throw e.getCause() instanceof UnsupportedOperationException cannotSearch ? cannotSearch : e;
    } finally {
      pass.end();
    }
  }

  @Override
  public int waiters() {
    return lines.waiters();
  }

  @Override
  public Duration oldestHold() {
    return Duration.ofNanos(holdings.oldest());
  }

  public boolean forceRelease(String name, String owner) {
    return call(name, () -> store.release(name, owner));
  }

  /** What to add to a timeout's message if this thread has been waiting for its own lease. */
  public String selfWaitHint(String name, Terms terms) {
    return holdings.isKeptOutByOwnLease(name, terms) ? " " + Holdings.SELF_WAIT_HINT : "";
  }

  public void close() {
    if (lifetime.beginClosing()) {
      candidates.stepDown();
      lines.close();
      candidates.awaitReleases();
      lifetime.awaitPendingWork(holdings::count);
      holdings.warnIfAnyIsOpen();
      lifetime.finishClosing();
    }
  }

  private static Scheduler threads(LockStore store, Terms defaults) {
    boolean interruptSafe = BoundAbility.own(store, InterruptSafe.class).isPresent();
    return new ThreadScheduler(defaults.renewEvery(), interruptSafe);
  }

  private BlockingWait blocking(String name, Terms terms, long wait) {
    return new BlockingWait(name, terms.withDefaultAtMost(defaults), wait, scheduler);
  }

  /** The pass makes a close wait until the locks that were taken so far are freed. */
  private <E extends Exception> Group.Outcome blockForAll(
      List<Group.Member> members, long wait, BlockingGroupWait.Block<E> block) throws E {
    Lifetime.Pass pass = lifetime.admit();
    try {
      return new BlockingGroupWait(new Group(members, wait, waiting), waiting).run(block);
    } finally {
      pass.end();
    }
  }

  private <T> T call(String name, Supplier<T> request) {
    Lifetime.Pass pass = lifetime.admit();
    try {
      return asks.call(name, request);
    } catch (LockStoreException e) {
      events.failed(name, e);
      throw e;
    } finally {
      pass.end();
    }
  }

  private void freed(String name) {
    lines.freed(name);
  }
}
