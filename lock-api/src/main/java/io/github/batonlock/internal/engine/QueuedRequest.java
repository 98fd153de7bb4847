package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;

/** A request to the store that may have to wait for its turn. */
interface QueuedRequest {
  /** The lock that it is about. */
  String name();

  /**
   * Whether it asks for a lock. Such a request goes after the others, and is dropped if it has to
   * wait too long.
   */
  default boolean isAsk() {
    return false;
  }

  /**
   * Sends the request and handles its answer, or throws {@link LockStoreException}. Returns false
   * if there was no longer anything to send.
   */
  boolean send();

  /** {@link #send} threw this. */
  void failed(LockStoreException failure);

  /** The request is not going to be sent. Other requests are given the same instance. */
  void dropped(LockStoreException failure);
}
