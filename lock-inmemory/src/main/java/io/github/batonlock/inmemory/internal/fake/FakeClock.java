package io.github.batonlock.inmemory.internal.fake;

import java.util.concurrent.locks.ReentrantLock;

/** Nanoseconds from zero that flow with real time, and can be stopped and set forward. */
final class FakeClock {
  private final ReentrantLock guard = new ReentrantLock();
  private long time;
  private long flowingSince = System.nanoTime();
  private boolean stopped;

  long now() {
    guard.lock();
    try {
      return stopped ? time : time + (System.nanoTime() - flowingSince);
    } finally {
      guard.unlock();
    }
  }

  void setStopped(boolean stop) {
    guard.lock();
    try {
      time = now();
      flowingSince = System.nanoTime();
      stopped = stop;
    } finally {
      guard.unlock();
    }
  }

  void add(long nanos) {
    guard.lock();
    try {
      time += nanos;
    } finally {
      guard.unlock();
    }
  }
}
