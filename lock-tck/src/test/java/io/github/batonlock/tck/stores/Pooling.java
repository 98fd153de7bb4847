package io.github.batonlock.tck.stores;

/**
 * How a {@link RedisLockVariant} picks a connection. The fragment of its URL names one of these.
 */
public enum Pooling {
  ONE_CONNECTION,
  ONE_FOR_EACH_THREAD,
  /** Uses ten connections in turn, and opens each when its first turn comes. */
  GROWING_POOL;

  /** Commands with equal keys share a connection. */
  Object keyOf(int command) {
    return switch (this) {
      case ONE_CONNECTION -> 0;
      case ONE_FOR_EACH_THREAD -> Thread.currentThread();
      case GROWING_POOL -> command % 10;
    };
  }
}
