package io.github.batonlock.redis.tests;

import io.github.batonlock.internal.WaitQueue;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Listens for a place that a test drives by hand. */
final class Heard implements WaitQueue.Listener {
  final AtomicInteger grants = new AtomicInteger();

  @Override
  public void granted(long stamp, long fencingToken, Duration lasts) {
    grants.incrementAndGet();
  }

  @Override
  public void wake() {}
}
