package io.github.batonlock.redis;

import java.time.Duration;
import java.util.regex.Pattern;

/**
 * The options of a store that is made from the application's client. They are the same as the
 * options of a Redis URL. Immutable.
 */
public final class RedisOptions {
  private static final int MAX_PREFIX = 256;
  private static final int MAX_REPLICAS = 100;
  private static final Duration SHORTEST_TIMEOUT = Duration.ofMillis(10);
  private static final Duration LONGEST_TIMEOUT = Duration.ofMinutes(10);
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}]");
  private static final Pattern BROKEN_HASH_TAG = Pattern.compile("[^{]*\\{(}|[^}]*\\z)");

  private final String prefix;
  private final Duration timeout;
  private final int replicas;
  private final boolean handover;

  private RedisOptions(String prefix, Duration timeout, int replicas, boolean handover) {
    this.prefix = prefix;
    this.timeout = timeout;
    this.replicas = replicas;
    this.handover = handover;
  }

  /** The prefix {@code lock:}, a timeout of 2 s, no waiting for replicas, and hand-over on. */
  public static RedisOptions defaults() {
    return new RedisOptions("lock:", Duration.ofSeconds(2), 0, true);
  }

  /**
   * What every key and channel starts with: up to 256 characters, or none. Only nodes with the same
   * prefix exclude each other.
   */
  public RedisOptions withPrefix(String prefix) {
    if (prefix.length() > MAX_PREFIX || UNPRINTABLE.matcher(prefix).find()) {
      throw new IllegalArgumentException(
          "The prefix is at most 256 characters, with no control character or lone surrogate.");
    }
    if (BROKEN_HASH_TAG.matcher(prefix).lookingAt()) {
      throw new IllegalArgumentException(
          "A { in the prefix must start a whole hash tag, such as {locks}. Otherwise a lock's keys"
              + " would fall into different Cluster slots.");
    }
    return new RedisOptions(prefix, timeout, replicas, handover);
  }

  /** The longest that one call of the store takes, with its retries: 10 ms to 10 minutes. */
  public RedisOptions withTimeout(Duration timeout) {
    if (timeout.compareTo(SHORTEST_TIMEOUT) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
      throw new IllegalArgumentException("The timeout must be from 10 ms to 10 minutes.");
    }
    return new RedisOptions(prefix, timeout, replicas, handover);
  }

  /**
   * How many replicas must confirm each acquire and renewal. It makes a failover less likely to
   * lose a lock, not unable to.
   */
  public RedisOptions withReplicas(int replicas) {
    if (replicas < 0 || replicas > MAX_REPLICAS) {
      throw new IllegalArgumentException("The number of replicas must be from 0 to 100.");
    }
    return new RedisOptions(prefix, timeout, replicas, handover);
  }

  /**
   * Whether waiters queue and are handed the lock in order. Turn it off while hand-written clients
   * poll for the same names, since a busy queue starves them.
   */
  public RedisOptions withHandover(boolean handover) {
    return new RedisOptions(prefix, timeout, replicas, handover);
  }

  /** See {@link #withPrefix}. */
  public String prefix() {
    return prefix;
  }

  /** See {@link #withTimeout}. */
  public Duration timeout() {
    return timeout;
  }

  /** See {@link #withReplicas}. */
  public int replicas() {
    return replicas;
  }

  /** See {@link #withHandover}. */
  public boolean handover() {
    return handover;
  }

  @Override
  public String toString() {
    return String.format(
        "prefix=%s timeout=%sms replicas=%s handover=%s",
        prefix, timeout.toMillis(), replicas, handover);
  }
}
