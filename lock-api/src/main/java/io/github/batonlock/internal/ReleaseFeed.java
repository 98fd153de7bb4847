package io.github.batonlock.internal;

/** The ability of a store without a queue to tell a waiter that polls when to ask again. */
public interface ReleaseFeed {
  /**
   * Called after each request that found the name busy, by a waiter that stays. Does no I/O. For a
   * few seconds from now, the store may run {@code wake} when the name is released. That does not
   * block, and may be lost, late or repeated.
   */
  void watch(String name, Runnable wake);
}
