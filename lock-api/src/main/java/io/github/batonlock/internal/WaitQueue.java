package io.github.batonlock.internal;

import io.github.batonlock.spi.Attempt;
import java.time.Duration;

/**
 * The ability to keep a queue of places, and to hand a freed lock straight to the first of them.
 *
 * <p>A place asks again about once a second, and lapses if it stops. It leaves by {@link
 * Place#takeOrLeave}, by {@link #passOn}, or by {@link io.github.batonlock.spi.LockStore#release
 * releasing} its owner id. A plain {@code tryAcquire} never passes a live place.
 *
 * <p>If the store has {@link io.github.batonlock.spi.Sharing}, places with all limits stand in one
 * queue. Whenever there is room, those at the front that fit are let in.
 */
public interface WaitQueue {
  /**
   * The longest that a handed-over grant lasts, and so the longest a frozen client blocks others.
   */
  Duration LONGEST_GRANT = Duration.ofSeconds(5);

  /** How long a place is kept after its latest request. */
  Duration PLACE_LIFE = Duration.ofSeconds(4);

  /** The longest pause between the requests of a queued place. */
  Duration ASK_EVERY = Duration.ofSeconds(1);

  /** How many grants in a row have to be {@linkplain #passOn unwanted} before order yields. */
  int UNWANTED_IN_A_ROW = 3;

  /**
   * Whether the lock goes to the last place after this many unwanted grants in a row. Every other
   * one still goes to the first, because the newest places may all be cancelled at once too.
   */
  static boolean goesToLast(int unwantedInARow) {
    return unwantedInARow >= UNWANTED_IN_A_ROW && (unwantedInARow - UNWANTED_IN_A_ROW) % 2 == 0;
  }

  /**
   * Starts listening for grants to an owner. Does no I/O: the first request joins the queue. The
   * limit is 1 unless the store can share.
   */
  Place place(String name, String owner, Duration lease, int limit, Listener listener);

  /**
   * Releases an owner id that no caller has worked under. If it holds the lock, that grant was
   * unwanted.
   *
   * <p>Under overload the first in a queue is always the next to be cancelled, so the lock then
   * {@linkplain #goesToLast goes to the last}. An ordinary release starts the count again, and
   * serves the first.
   */
  boolean passOn(String name, String owner);

  /**
   * Makes the owner's lock end after this time, as a renewal would. It also wakes the first place,
   * which has timed its next request by the old end.
   */
  boolean releaseAfter(String name, String owner, Duration time);

  /**
   * False if places never lapse and the store wakes them at every change, be it an expiry or the
   * end of an outage. They then ask only when woken.
   */
  default boolean needsPolling() {
    return true;
  }

  /** One place in the queue, used by one thread at a time. */
  interface Place {
    /**
     * Acquires like {@code tryAcquire}. If the lock is busy, it joins the queue or keeps its place
     * there. The stamp numbers this place's requests, and a grant echoes the latest. A busy answer
     * includes the holder's remaining time only if this place should ask again when that time is
     * up.
     */
    Attempt ask(long stamp);

    /**
     * Acquires like {@code tryAcquire}, which also extends a grant that was handed over. If the
     * lock is busy, it leaves the queue in the same step.
     */
    Attempt takeOrLeave();

    /** Whether the latest {@link #ask} left the place in the queue. If not, it has to poll. */
    boolean isQueued();

    /**
     * Whether the latest {@link #ask} found holders whose limits are all above this place's. The
     * places behind it may then be waiting for this place alone.
     */
    default boolean isStricterThanHolders() {
      return false;
    }

    /** Stops listening. Does no I/O, and does not leave the queue. */
    void close();
  }

  /** Called on any thread; does not block. Calls may be lost, late or repeated. */
  interface Listener {
    /**
     * The owner was written in as the holder for {@code lasts}, at some moment after the store ran
     * the request with this stamp.
     */
    void granted(long stamp, long fencingToken, Duration lasts);

    /** Asking again now may help. */
    void wake();

    /** How many of the client's callers wait for this name without a place. */
    default int backlog() {
      return 0;
    }
  }
}
