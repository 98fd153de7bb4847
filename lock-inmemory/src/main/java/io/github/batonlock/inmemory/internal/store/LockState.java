package io.github.batonlock.inmemory.internal.store;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.inmemory.internal.store.Holders.Hold;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.Attempt;
import java.time.Duration;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The holders and the queue of one name, and the rules for both. Not thread-safe: {@link LockTable}
 * runs one operation at a time on it, after {@link #dropLapsed}. Times are nanoseconds on the
 * table's clock.
 */
final class LockState {
  private static final long LONGEST_GRANT = WaitQueue.LONGEST_GRANT.toNanos();
  private static final long ASK_EVERY = WaitQueue.ASK_EVERY.toNanos();

  private final AtomicLong tokens;
  private final Holders holders = new Holders();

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

  void dropLapsed(long now) {
    holders.dropLapsed(now);
  }

  Attempt acquire(String asker, long lease, int limit, long now) {
    Hold hold = take(asker, lease, limit, now);
    return hold == null ? busy(limit, now) : Attempt.granted(hold.fencingToken());
  }

  Attempt acquireOrQueue(Waiter waiter, long stamp, long keptUntil, long now) {
    Attempt attempt = acquire(waiter.owner(), waiter.lease(), waiter.limit(), now);
    if (attempt.isGranted()) {
      return attempt;
    }
    waiter.setStricterThanHolders(holders.allowMoreThan(waiter.limit()));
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
    return isFirst(waiter.owner(), now)
        ? attempt
        : Attempt.busy().heldBy(inTheWayOf(waiter.limit()).owner());
  }

  Attempt takeOrLeave(Waiter waiter, long now) {
    Attempt attempt = acquire(waiter.owner(), waiter.lease(), waiter.limit(), now);
    if (leaveQueue(waiter.owner(), now)) {
      afterChange(now);
    }
    return attempt;
  }

  boolean renew(String asker, long lease, long now) {
    Hold hold = holders.of(asker);
    if (hold == null) {
      return false;
    }
    holders.remove(hold);
    holders.add(new Hold(asker, hold.limit(), hold.fencingToken(), now + lease));
    if (now + lease < hold.end()) {
      wakeFirst(now);
    }
    return true;
  }

  boolean release(String asker, long now) {
    Hold hold = holders.of(asker);
    if (hold == null) {
      leaveQueue(asker, now);
      if (letIn(null, now)) {
        wakeFirstIfLapsing(now);
      }
      return false;
    }
    unwantedInARow = 0;
    holders.remove(hold);
    afterChange(now);
    return true;
  }

  /** See {@link WaitQueue#releaseAfter}. Any renewal that shortens a lock wakes the first place. */
  boolean releaseAfter(String asker, long time, long now) {
    unwantedInARow = 0;
    return renew(asker, time, now);
  }

  /** See {@link WaitQueue#passOn}. */
  boolean passOn(String asker, long now) {
    Hold hold = holders.of(asker);
    if (hold == null) {
      return release(asker, now);
    }
    holders.remove(hold);
    if (fits(first(now)) && WaitQueue.goesToLast(++unwantedInARow)) {
      Place last = Objects.requireNonNull(last(now));
      if (fits(last)) {
        handOver(last, now);
      }
    }
    afterChange(now);
    return true;
  }

  /** Returns whether the owner had a place. */
  boolean leaveQueue(String asker, long now) {
    boolean wasFirst = isFirst(asker, now);
    boolean hadPlace = queue != null && queue.remove(asker) != null;
    if (wasFirst && !fits(first(now))) {
      wakeFirst(now);
    }
    return hadPlace;
  }

  /** Lets in the waiters for which there is room, and returns the {@link #nextLapse}. */
  long handOverIfRoom(long now) {
    letIn(null, now);
    return nextLapse();
  }

  /** When the next holder lapses, or {@link Long#MAX_VALUE} if there is none. */
  long nextLapse() {
    Hold next = holders.shortest();
    return next == null ? Long.MAX_VALUE : next.end();
  }

  /** The holder that has the longest left. */
  Optional<Holder> holder(long now) {
    return Optional.ofNullable(holders.longest()).map(hold -> holder(hold, now));
  }

  LockStatus status(String name, long now) {
    List<Holder> all = holders.all().stream().map(hold -> holder(hold, now)).toList();
    long queued =
        queue == null ? 0 : queue.values().stream().filter(place -> place.isLive(now)).count();
    return LockStatus.of(name, all, (int) queued);
  }

  Collection<String> owners() {
    return holders.all().stream().map(Hold::owner).toList();
  }

  boolean isHeldBy(String owner) {
    return holders.of(owner) != null;
  }

  /** The time after which this state can be forgotten, unless another request comes first. */
  long neededUntil() {
    Hold last = holders.longest();
    return Math.max(
        last == null ? 0 : last.end(), queue == null || queue.isEmpty() ? 0 : queuedUntil);
  }

  private static Holder holder(Hold hold, long now) {
    return Holder.of(hold.owner(), Duration.ofNanos(hold.end() - now));
  }

  /** Returns the asker's hold, or null if the lock is busy. */
  private @Nullable Hold take(String asker, long lease, int limit, long now) {
    Hold held = holders.of(asker);
    if (held != null) {
      return held.limit() <= limit && renew(asker, lease, now) ? held : null;
    }
    boolean othersGotIn = letIn(asker, now);
    if (!holders.haveRoomFor(limit) || (first(now) != null && !isFirst(asker, now))) {
      if (othersGotIn) {
        wakeFirstIfLapsing(now);
      }
      return null;
    }
    Hold hold = grant(asker, limit, now + lease);
    afterChange(now);
    return hold;
  }

  private void afterChange(long now) {
    letIn(null, now);
    wakeFirstIfLapsing(now);
  }

  /**
   * Hands over to the places at the front that fit, and stops at that of the caller, if any.
   * Returns whether it let anyone in.
   */
  private boolean letIn(@Nullable String caller, long now) {
    boolean any = false;
    for (Place next = first(now); next != null; next = first(now)) {
      if (!fits(next) || next.waiter.owner().equals(caller)) {
        break;
      }
      handOver(next, now);
      any = true;
    }
    return any;
  }

  private boolean fits(@Nullable Place place) {
    return place != null && holders.haveRoomFor(place.waiter.limit());
  }

  private void handOver(Place place, long now) {
    long lasts = Math.min(place.waiter.lease(), LONGEST_GRANT);
    Hold hold = grant(place.waiter.owner(), place.waiter.limit(), now + lasts);
    place.waiter.granted(place.stamp, hold.fencingToken(), lasts);
  }

  private Hold grant(String owner, int limit, long end) {
    if (queue != null) {
      queue.remove(owner);
    }
    Hold hold = new Hold(owner, limit, tokens.incrementAndGet(), end);
    holders.add(hold);
    return hold;
  }

  /** The holder whose lapse may make room for a claim with this limit. */
  private Hold inTheWayOf(int limit) {
    return Objects.requireNonNull(limit == 1 ? holders.longest() : holders.shortest());
  }

  private Attempt busy(int limit, long now) {
    Hold hold = inTheWayOf(limit);
    return Attempt.busy(Duration.ofNanos(hold.end() - now)).heldBy(hold.owner());
  }

  /**
   * While a name is shared, any change can put another holder in the first place's way. Its next
   * request finds that out, unless that holder lapses sooner.
   */
  private void wakeFirstIfLapsing(long now) {
    Place first = holders.allowMoreThan(1) ? first(now) : null;
    if (first != null && !fits(first) && inTheWayOf(first.waiter.limit()).end() - now < ASK_EVERY) {
      first.waiter.wake();
    }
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
}
