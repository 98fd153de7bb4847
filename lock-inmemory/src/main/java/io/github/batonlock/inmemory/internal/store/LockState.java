package io.github.batonlock.inmemory.internal.store;

import io.github.batonlock.Holder;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.Attempt;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The holder and the queue of one name, and the rules for both. Not thread-safe: {@link LockTable}
 * runs one operation at a time on it. Times are nanoseconds on the table's clock.
 */
final class LockState {
  private static final long LONGEST_GRANT = WaitQueue.LONGEST_GRANT.toNanos();

  private final AtomicLong tokens;
  private @Nullable String owner;
  private long fencingToken;
  private long heldUntil;

  /** By owner, in order of arrival. Most names never have a waiter, so it is made for the first. */
  private @Nullable Map<String, Place> queue;

  private long queuedUntil;
  private int unwantedInARow;

  private record Place(Waiter waiter, long stamp, long keptUntil) {
    boolean isLive(long now) {
      return now < keptUntil && waiter.isReachable();
    }
  }

  LockState(AtomicLong tokens) {
    this.tokens = tokens;
  }

  Attempt acquire(String asker, long lease, long now) {
    return take(asker, lease, now) ? Attempt.granted(fencingToken) : Attempt.busy(remaining(now));
  }

  Attempt acquireOrQueue(Waiter waiter, long stamp, long keptUntil, long now) {
    if (take(waiter.owner(), waiter.lease(), now)) {
      return Attempt.granted(fencingToken);
    }
    if (queue == null) {
      queue = new LinkedHashMap<>();
    }
    Place place = new Place(waiter, stamp, keptUntil);
    Place earlier = queue.put(waiter.owner(), place);
    if (earlier != null && now >= earlier.keptUntil) {
      queue.remove(waiter.owner());
      queue.put(waiter.owner(), place);
    }
    queuedUntil = keptUntil;
    return isFirst(waiter.owner(), now) ? Attempt.busy(remaining(now)) : Attempt.busy();
  }

  Attempt takeOrLeave(Waiter waiter, long now) {
    Attempt attempt = acquire(waiter.owner(), waiter.lease(), now);
    leaveQueue(waiter.owner(), now);
    return attempt;
  }

  boolean renew(String asker, long lease, long now) {
    if (!isHeldBy(asker, now)) {
      return false;
    }
    boolean sooner = now + lease < heldUntil;
    heldUntil = now + lease;
    if (sooner) {
      wakeFirst(now);
    }
    return true;
  }

  boolean release(String asker, long now) {
    boolean held = isHeldBy(asker, now);
    if (held) {
      owner = null;
      unwantedInARow = 0;
    } else {
      leaveQueue(asker, now);
    }
    handOverIfFree(now);
    return held;
  }

  /** See {@link WaitQueue#releaseAfter}. Any renewal that shortens a lock wakes the first place. */
  boolean releaseAfter(String asker, long time, long now) {
    unwantedInARow = 0;
    return renew(asker, time, now);
  }

  /** See {@link WaitQueue#passOn}. */
  boolean passOn(String asker, long now) {
    if (!isHeldBy(asker, now)) {
      return release(asker, now);
    }
    owner = null;
    Place next = WaitQueue.goesToLast(++unwantedInARow) ? last(now) : first(now);
    if (next != null) {
      handOver(next, now);
    }
    return true;
  }

  /** Returns whether the owner had a place. */
  boolean leaveQueue(String asker, long now) {
    boolean wasFirst = isFirst(asker, now);
    boolean hadPlace = queue != null && queue.remove(asker) != null;
    if (wasFirst && isHeld(now)) {
      wakeFirst(now);
    }
    return hadPlace;
  }

  /**
   * Gives a free lock to the first waiter. Returns the time at which the lock will lapse, or {@link
   * Long#MAX_VALUE} if it is still free.
   */
  long handOverIfFree(long now) {
    Place first = isHeld(now) ? null : first(now);
    if (first != null) {
      handOver(first, now);
    }
    return isHeld(now) ? heldUntil : Long.MAX_VALUE;
  }

  Optional<Holder> holder(long now) {
    return owner != null && isHeld(now)
        ? Optional.of(Holder.of(owner, remaining(now)))
        : Optional.empty();
  }

  /** The time after which this state can be forgotten, unless another request comes first. */
  long neededUntil() {
    return Math.max(
        owner == null ? 0 : heldUntil, queue == null || queue.isEmpty() ? 0 : queuedUntil);
  }

  private boolean take(String asker, long lease, long now) {
    if (isHeldBy(asker, now)) {
      return renew(asker, lease, now);
    }
    if (isHeld(now)) {
      return false;
    }
    Place first = first(now);
    if (first != null && !first.waiter.owner().equals(asker)) {
      handOver(first, now);
      return false;
    }
    grant(asker, now + lease);
    return true;
  }

  private void handOver(Place place, long now) {
    long lasts = Math.min(place.waiter.lease(), LONGEST_GRANT);
    grant(place.waiter.owner(), now + lasts);
    place.waiter.granted(place.stamp, fencingToken, lasts);
  }

  private void grant(String newOwner, long until) {
    if (queue != null) {
      queue.remove(newOwner);
    }
    owner = newOwner;
    fencingToken = tokens.incrementAndGet();
    heldUntil = until;
  }

  /** The first in line times its next request by the holder's lease, so it must hear of changes. */
  private void wakeFirst(long now) {
    Place first = first(now);
    if (first != null) {
      first.waiter.wake();
    }
  }

  /** The first live place. Those before it are dropped. */
  private @Nullable Place first(long now) {
    if (queue != null) {
      for (Iterator<Place> places = queue.values().iterator(); places.hasNext(); places.remove()) {
        Place place = places.next();
        if (place.isLive(now)) {
          return place;
        }
      }
    }
    return null;
  }

  private @Nullable Place last(long now) {
    return queue == null
        ? null
        : queue.values().stream()
            .filter(place -> place.isLive(now))
            .reduce((a, b) -> b)
            .orElse(null);
  }

  private boolean isFirst(String asker, long now) {
    Place first = first(now);
    return first != null && first.waiter.owner().equals(asker);
  }

  private boolean isHeld(long now) {
    return owner != null && now < heldUntil;
  }

  private boolean isHeldBy(String asker, long now) {
    return now < heldUntil && asker.equals(owner);
  }

  private Duration remaining(long now) {
    return Duration.ofNanos(heldUntil - now);
  }
}
