package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.internal.WaitQueue;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The waiters that the messages on a store's channels are for. A grant reads {@code ticket token
 * ms}; its ticket is {@code waiter.stamp}, and is only echoed by the scripts.
 */
final class GrantDispatcher {
  private static final Pattern GRANT =
      Pattern.compile("(\\d{1,18})\\.(-?\\d{1,18}) (\\d{1,18}) (\\d{1,12})");

  private final String prefix;
  private final boolean grantsAreFinal;
  private final AtomicLong lastWaiter = new AtomicLong();
  private final Map<Long, WaitQueue.Listener> waiters = new ConcurrentHashMap<>();

  /** A grant that has not waited for the replicas does not count, and only wakes its waiter. */
  GrantDispatcher(String prefix, boolean grantsAreFinal) {
    this.prefix = prefix;
    this.grantsAreFinal = grantsAreFinal;
  }

  String newChannel() {
    return prefix + "grants:" + UUID.randomUUID();
  }

  long add(WaitQueue.Listener listener) {
    long waiter = lastWaiter.incrementAndGet();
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
  String place(long waiter, long stamp, long grantMillis, String channel) {
    return waiter + "." + stamp + ' ' + grantMillis + ' ' + channel;
  }

  /** A grant that nobody waits for is ignored, never released: it may repeat a live lease's. */
  void deliver(String message) {
    Matcher grant = GRANT.matcher(message);
    WaitQueue.Listener listener = grant.matches() ? waiters.get(number(grant, 1)) : null;
    if (listener == null) {
      return;
    }
    if (grantsAreFinal) {
      listener.granted(number(grant, 2), number(grant, 3), Duration.ofMillis(number(grant, 4)));
    } else {
      listener.wake();
    }
  }

  void wakeAll() {
    waiters.values().forEach(WaitQueue.Listener::wake);
  }

  private static long number(Matcher grant, int group) {
    return Long.parseLong(grant.group(group));
  }
}
