package io.github.batonlock.inmemory.internal.store;

/** Whoever has a place in a name's queue. */
interface Waiter {
  String owner();

  /** The lease that it asks for, in nanoseconds. */
  long lease();

  /** The most holders that it tolerates, itself included. */
  int limit();

  /** See {@link io.github.batonlock.internal.WaitQueue.Place#isStricterThanHolders}. */
  void setStricterThanHolders(boolean stricter);

  /** False once its store is closed: it is then passed over. */
  boolean isReachable();

  /** Tells it that it has been written in as the holder. Does not block. */
  void granted(long stamp, long fencingToken, long lasts);

  /** Tells it to ask again. Does not block. */
  void wake();
}
