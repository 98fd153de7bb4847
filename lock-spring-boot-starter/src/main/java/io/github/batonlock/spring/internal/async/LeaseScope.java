package io.github.batonlock.spring.internal.async;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.internal.ReentrantView;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Leases that are kept for as long as something lasts: an asynchronous call, or a reactive
 * transaction. The scope counts its users, starting with its maker, and ends when the last leaves.
 *
 * <p>A call inside the scope enters a lock that the scope has, instead of waiting for it. Such
 * calls can overlap, unlike those of one thread, so they take turns.
 */
public final class LeaseScope {
  private final AtomicInteger users = new AtomicInteger(1);
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** By {@link ReentrantView#identity}. */
  private final Map<Object, Entry> locks = new ConcurrentHashMap<>();

  private static final class Entry {
    final AtomicReference<CompletableFuture<Void>> allTurnsOver =
        new AtomicReference<>(completedFuture(null));
    volatile @Nullable Lease lease;
    volatile CompletableFuture<?> released = completedFuture(null);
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
    return CompletableFuture.allOf(
        locks.values().stream().map(entry -> entry.released).toArray(CompletableFuture<?>[]::new));
  }

  public Collection<Lease> leases() {
    return locks.values().stream().flatMap(entry -> Stream.ofNullable(entry.lease)).toList();
  }

  public CompletableFuture<Void> ended() {
    return ended;
  }

  @Nullable Lease leaseOf(DistributedLock lock) {
    Entry entry = locks.get(ReentrantView.of(lock).identity());
    return entry == null ? null : entry.lease;
  }

  /** Whoever took the lease releases it when the scope has ended, and then completes the future. */
  void keep(DistributedLock lock, Lease lease, CompletableFuture<?> released) {
    Entry entry = entryOf(lock);
    entry.released = released;
    entry.lease = lease;
  }

  /** Queues a turn, which lasts until {@code over}. The result completes when it may begin. */
  CompletableFuture<Void> queueTurn(DistributedLock lock, CompletableFuture<Void> over) {
    return entryOf(lock)
        .allTurnsOver
        .getAndUpdate(earlier -> CompletableFuture.allOf(earlier, over));
  }

  private Entry entryOf(DistributedLock lock) {
    return locks.computeIfAbsent(ReentrantView.of(lock).identity(), name -> new Entry());
  }
}
