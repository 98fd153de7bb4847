package io.github.batonlock.internal;

import io.github.batonlock.spi.Attempt;
import java.time.Duration;

/**
 * The ability to queue waiters, and to hand a freed lock straight to the first of them.
 *
 * <p>A waiter asks again about once a second; one that stops loses its place. It leaves by {@link
 * io.github.batonlock.spi.LockStore#release releasing} its owner id, which also passes on a grant
 * that it has just been given. A plain {@code tryAcquire} never passes a live waiter.
 */
public interface WaitQueue {
  /**
   * The longest that a handed-over grant lasts, and so the longest a frozen waiter blocks others.
   */
  Duration LONGEST_GRANT = Duration.ofSeconds(5);

  /** How long a place is kept after the waiter's latest request. */
  Duration PLACE_LIFE = Duration.ofSeconds(4);

  /** The longest pause between the requests of a queued waiter. */
  Duration ASK_EVERY = Duration.ofSeconds(1);

  /** Starts listening for grants to an owner. Does no I/O: the first request joins the queue. */
  Place place(String name, String owner, Duration lease, Listener listener);

  /** One waiter's side of the queue, used by one thread at a time. */
  interface Place {
    /**
     * Acquires like {@code tryAcquire}. If the lock is busy, it joins the queue or keeps its place
     * there. The stamp numbers this waiter's requests, and a grant echoes the latest. A busy answer
     * includes the holder's remaining time only if this waiter should ask again when that time is
     * up.
     */
    Attempt ask(long stamp);

    /** Whether the latest answer left the waiter in the queue. If not, it has to poll. */
    boolean isQueued();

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
  }
}
