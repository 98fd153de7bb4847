package io.github.batonlock.spring.internal.async;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.internal.ReentrantView;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Leases that are kept for as long as something lasts: an asynchronous call, or a reactive
 * transaction. The scope counts its users, starting with its maker, and ends when the last leaves.
 *
 * <p>A call inside the scope enters a lock that the scope has, instead of waiting for it. Such
 * calls can overlap, unlike those of one thread, so they take {@link Turns}.
 */
public final class LeaseScope {
  private final AtomicInteger users = new AtomicInteger(1);
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** By {@link ReentrantView#identity}. */
  private final Map<Object, Entry> locks = new ConcurrentHashMap<>();

  private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
  private final Set<CompletableFuture<?>> releases = ConcurrentHashMap.newKeySet();

  /** A lease, and the limit below which a call in the scope cannot enter it. */
  record Held(Lease lease, int limit) {
    /**
     * What a call for this lock holds once it has entered. A reader under an exclusive lease counts
     * as a reader, because others may be running beside it.
     */
    Held enteredBy(DistributedLock lock) {
      return limit == 1 ? new Held(lease, ReentrantView.of(lock).limit()) : this;
    }
  }

  private static final class Entry {
    final Turns turns = new Turns();
    volatile @Nullable Held held;
  }

  /** Adds a user, which has to {@link #leave}. Returns false if the scope has ended. */
  public boolean enter() {
    return users.getAndUpdate(count -> count > 0 ? count + 1 : 0) > 0;
  }

  public void leave() {
    if (users.decrementAndGet() == 0) {
      ended.complete(null);
    }
  }

  /** Leaves. If that ends the scope, the future completes after the releases. It never fails. */
  public CompletableFuture<Void> leaveAndAwaitReleases() {
    leave();
    if (!ended.isDone()) {
      return completedFuture(null);
    }
    return CompletableFuture.allOf(releases.toArray(CompletableFuture<?>[]::new));
  }

  public Collection<Lease> leases() {
    return List.copyOf(leases);
  }

  public CompletableFuture<Void> ended() {
    return ended;
  }

  @Nullable Held held(DistributedLock lock) {
    Entry entry = locks.get(ReentrantView.of(lock).identity());
    return entry == null ? null : entry.held;
  }

  /** Whoever took the lease releases it when the scope has ended, and then completes the future. */
  void keep(DistributedLock lock, Held held, CompletableFuture<?> released) {
    releases.add(released);
    leases.add(held.lease());
    Entry entry = entryOf(lock);
    entry.held = held;
    entry.turns.held(held.limit());
  }

  Turns turns(DistributedLock lock) {
    return entryOf(lock).turns;
  }

  private Entry entryOf(DistributedLock lock) {
    return locks.computeIfAbsent(ReentrantView.of(lock).identity(), name -> new Entry());
  }
}
