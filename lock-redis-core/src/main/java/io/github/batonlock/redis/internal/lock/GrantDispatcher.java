package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.redis.internal.connection.Failures;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Delivers each grant to the waiter that it is for. Redis publishes it, or returns it in the reply
 * to a release by this client.
 *
 * <p>A message reads {@code ticket token ms}. The ticket is {@code waiter.stamp}: the waiter's
 * number here, and the stamp of its request. A message with 0 ms grants nothing, and only wakes the
 * waiter.
 *
 * <p>If the waiter shares, its ticket ends in {@code /limit}, and the message in {@code shared}.
 * Without that word it comes from a script that cannot share, such as that of release 0.1.0, and
 * the grant is exclusive. It then only wakes the waiter, whose next request makes it a shared one.
 */
final class GrantDispatcher {
  private static final Pattern GRANT =
      Pattern.compile("(\\d{1,18})\\.(-?\\d{1,18})(/\\d+)? (\\d{1,18}) (\\d{1,12})( shared)?");

  private final String prefix;
  private final boolean grantsAreFinal;
  private final SecureRandom random = new SecureRandom();
  private final Map<Long, WaitQueue.Listener> waiters = new ConcurrentHashMap<>();
  private final AtomicBoolean warned = new AtomicBoolean();

  /**
   * {@code grantsAreFinal} is false if the store waits for replicas. A published grant has not
   * waited for them, so it only wakes its waiter, which then acquires in the ordinary way.
   */
  GrantDispatcher(String prefix, boolean grantsAreFinal) {
    this.prefix = prefix;
    this.grantsAreFinal = grantsAreFinal;
  }

  String newChannel() {
    return prefix + "grants:" + UUID.randomUUID();
  }

  /**
   * Returns the waiter's number. It is random, because JVMs that are restored from one snapshot may
   * share a channel. If they counted alike, each would take the other's grants for its own.
   */
  long add(WaitQueue.Listener listener) {
    long waiter = random.nextLong() >>> 5; // At most 18 digits.
    waiters.put(waiter, listener);
    return waiter;
  }

  void remove(long waiter) {
    waiters.remove(waiter);
  }

  boolean isEmpty() {
    return waiters.isEmpty();
  }

  /** What the acquire script stores for a waiter. */
  String place(long waiter, long stamp, int limit, long grantMillis, String channel) {
    return waiter
        + "."
        + stamp
        + (limit == 1 ? "" : "/" + limit)
        + ' '
        + grantMillis
        + ' '
        + channel;
  }

  /**
   * Ignores a grant that nobody waits for. Releasing it would be unsafe, because the waiter may
   * have found the same grant by asking, and may be holding the lock now.
   */
  void deliver(String message) {
    Matcher grant = GRANT.matcher(message);
    WaitQueue.Listener listener = grant.matches() ? waiters.get(number(grant, 1)) : null;
    if (listener == null) {
      return;
    }
    boolean asAsked = (grant.group(3) == null) == (grant.group(6) == null);
    if (grantsAreFinal && asAsked && number(grant, 5) > 0) {
      listener.granted(number(grant, 2), number(grant, 4), Duration.ofMillis(number(grant, 5)));
    } else {
      listener.wake();
    }
  }

  void wake(long waiter) {
    WaitQueue.Listener listener = waiters.get(waiter);
    if (listener != null) {
      listener.wake();
    }
  }

  /** Says why waiters poll: once for the store, however many masters it has. */
  void warnOnce(String cause) {
    if (!warned.getAndSet(true)) {
      Failures.LOG.log(
          Level.WARNING,
          cause
              + " Locks are safe, but change hands later and in less strict order. For hand-over,"
              + " every node must be able to subscribe to the channels "
              + prefix
              + "grants:*, and to publish to them from a script.");
    }
  }

  void wakeAll() {
    waiters.values().forEach(WaitQueue.Listener::wake);
  }

  private static long number(Matcher grant, int group) {
    return Long.parseLong(grant.group(group));
  }
}
