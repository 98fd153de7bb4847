package io.github.batonlock.spring.internal;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockGroup;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.internal.ReentrantView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A blocking call's use of its thread's hold on each of its locks. Calls under the same leases have
 * equal holds, so a transaction keeps only one of them.
 */
public final class ReentrantHold {
  private interface Acquisition {
    Optional<LeaseGroup> of(LockGroup group) throws InterruptedException;
  }

  /** In the order of their names. */
  private final List<ThreadHold> holds;

  private ReentrantHold(SortedMap<String, ThreadHold> byName) {
    this.holds = List.copyOf(byName.values());
  }

  /**
   * Re-enters the locks that this thread holds, and takes the rest as a group. This use must end
   * with {@link #leave}. After a re-entry, a lease may already be lost.
   *
   * @throws LockTimeoutException if a lock is busy
   * @throws IllegalStateException if a re-entry would be an upgrade
   */
  public static ReentrantHold enter(LockSet locks, Duration wait) throws InterruptedException {
    // A call that does not wait works on an interrupted thread too.
    Acquisition orTimeout =
        group ->
            Optional.of(
                wait.isZero()
                    ? ReentrantView.of(locks.inOrder().get(0)).acquireAtOnce(group)
                    : group.acquire(wait));
    return Objects.requireNonNull(enter(locks, orTimeout));
  }

  /** Like {@link #enter(LockSet, Duration)}, but a busy lock gives null and costs no exception. */
  public static @Nullable ReentrantHold tryEnter(LockSet locks, Duration wait)
      throws InterruptedException {
    return enter(locks, group -> wait.isZero() ? group.tryAcquire() : group.tryAcquire(wait));
  }

  private static @Nullable ReentrantHold enter(LockSet locks, Acquisition acquisition)
      throws InterruptedException {
    SortedMap<String, ThreadHold> entered = new TreeMap<>();
    try {
      List<DistributedLock> missing = new ArrayList<>();
      for (DistributedLock lock : locks.inOrder()) {
        ThreadHold held = ThreadHold.reenter(lock);
        if (held == null) {
          missing.add(lock);
        } else {
          entered.put(lock.name(), held);
          ReentrantView.of(lock).checkReentry(held.lease());
        }
      }
      if (!missing.isEmpty() && !take(missing, acquisition, entered)) {
        return null;
      }
      ReentrantHold hold = new ReentrantHold(entered);
      entered.clear();
      return hold;
    } finally {
      endUses(List.copyOf(entered.values()));
    }
  }

  private static boolean take(
      List<DistributedLock> missing, Acquisition acquisition, SortedMap<String, ThreadHold> entered)
      throws InterruptedException {
    entered.values().forEach(held -> held.lease().ensureValid());
    Optional<LeaseGroup> taken;
    try {
      taken = acquisition.of(LockGroup.of(missing));
    } catch (LockTimeoutException busy) {
      entered.values().forEach(held -> held.lease().ensureValid());
      throw busy;
    }
    List<Lease> leases =
        taken.stream()
            .flatMap(all -> missing.stream().map(lock -> all.lease(lock.name())))
            .toList();
    try {
      entered.values().forEach(held -> held.lease().ensureValid());
    } catch (LeaseLostException duringTheWait) {
      ReentrantView.of(missing.get(0)).discardAll(leases).join();
      throw duringTheWait;
    }
    for (int i = 0; i < leases.size(); i++) {
      entered.put(missing.get(i).name(), ThreadHold.adopt(missing.get(i), leases.get(i)));
    }
    return taken.isPresent();
  }

  /**
   * What to throw if {@link #enter} is interrupted, and the caller cannot say so. Sets the flag.
   */
  public static CancellationException cancelled(LockSet locks, InterruptedException cause) {
    Thread.currentThread().interrupt();
    var cancelled = new CancellationException(locks + " was awaited until an interrupt.");
    cancelled.initCause(cause);
    return cancelled;
  }

  public List<Lease> leases() {
    return holds.stream().map(ThreadHold::lease).toList();
  }

  /** Adds a use, which must end with {@link #leave}. The caller must have a use already. */
  public void retain() {
    holds.forEach(ThreadHold::retain);
  }

  /** Ends one use, and releases the locks that have no other. Throws if a lease was lost. */
  public void leave() {
    List<Lease> released = endUses(holds);
    for (Lease lease : leases()) {
      // A second release sends nothing, and says whether the lease lasted until the first.
      if (!released.contains(lease) || !lease.release()) {
        lease.ensureValid();
      }
    }
  }

  /** Releases together, so that an outage costs one store timeout. Returns what it released. */
  private static List<Lease> endUses(List<ThreadHold> holds) {
    List<Lease> ended = new ArrayList<>();
    for (ThreadHold hold : holds) {
      if (hold.endUse()) {
        ended.add(hold.lease());
      }
    }
    if (!ended.isEmpty()) {
      holds.get(0).view().releaseAll(ended);
    }
    return ended;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ReentrantHold hold && hold.holds.equals(holds);
  }

  @Override
  public int hashCode() {
    return holds.hashCode();
  }
}
