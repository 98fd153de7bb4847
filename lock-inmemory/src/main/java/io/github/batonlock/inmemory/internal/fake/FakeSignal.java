package io.github.batonlock.inmemory.internal.fake;

import io.github.batonlock.internal.time.Scheduler;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** A signal that lets a thread of the test go on only between the fleet's calls. */
final class FakeSignal implements Scheduler.Signal {
  private final FleetCalls calls;
  private final Thread thread = Thread.currentThread();
  private final ReentrantLock guard = new ReentrantLock();
  private final Condition changed = guard.newCondition();
  private boolean waiting;
  private boolean raised;

  FakeSignal(FleetCalls calls) {
    this.calls = calls;
  }

  /** Counts the thread as running at once, so that a call waits for it even before it has woken. */
  @Override
  public void raise() {
    guard.lock();
    try {
      raised = true;
      setWaiting(false);
      changed.signal();
    } finally {
      guard.unlock();
    }
  }

  @Override
  public boolean await() {
    boolean wasRaised = awaitRaise();
    // Otherwise the rest of a jump would race with the work under the lock.
    calls.betweenCalls(() -> {});
    return wasRaised;
  }

  private boolean awaitRaise() {
    guard.lock();
    try {
      while (!raised) {
        setWaiting(true);
        changed.await();
      }
      return true;
    } catch (InterruptedException e) {
      thread.interrupt();
      setWaiting(false);
      return raised;
    } finally {
      guard.unlock();
    }
  }

  private void setWaiting(boolean now) {
    if (waiting != now) {
      waiting = now;
      calls.setWaiting(thread, now);
    }
  }
}
