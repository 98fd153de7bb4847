package io.github.batonlock.inmemory.internal.fake;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.time.Threads;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Makes each of the test's commands to the fleet, such as {@code advance}, look like one moment to
 * the code under test.
 *
 * <p>Such a <em>call</em> stops the clock, and keeps the test's other threads from starting or
 * returning from an acquisition. It waits for the <em>callbacks</em> that it causes: listeners, and
 * the stages of futures. Those run on threads of their own, and may take locks or make calls
 * themselves. A callback's call runs inside the one that is waiting for it.
 */
final class FleetCalls {
  /** How long a call waits for callbacks that neither end nor wait for a lock of the fleet. */
  private static final long PATIENCE = SECONDS.toNanos(10);

  /** The same, if they are all parked on a latch, a future or the like: probably the test's. */
  private static final long PARKED_PATIENCE = SECONDS.toNanos(1);

  private static final long LOOK_EVERY = MILLISECONDS.toNanos(20);

  private final FakeClock clock;

  /** Held through the outermost call. Fair, so that a loop of calls starves no acquisition. */
  private final ReentrantLock gate = new ReentrantLock(true);

  /** Guards all that follows. No code of the engine or the user runs under it. */
  private final ReentrantLock guard = new ReentrantLock();

  private final Condition changed = guard.newCondition();
  private final Queue<Runnable> unstarted = new ArrayDeque<>();
  private final ArrayDeque<Thread> callers = new ArrayDeque<>();

  /** The threads of the callbacks that have neither ended nor been given up on. */
  private final Set<Thread> callbacks = new HashSet<>();

  /** Those of them that are not waiting for a lock or making a call. */
  private final Set<Thread> running = new HashSet<>();

  FleetCalls(FakeClock clock) {
    this.clock = clock;
  }

  /**
   * Runs a change with the clock stopped, and returns when all that follows from it is done. The
   * change must not itself make a call.
   */
  void call(Runnable change) {
    boolean outermost = !joinOpenCall();
    if (outermost) {
      gate.lock();
      clock.setStopped(true);
      guarded(() -> callers.push(Thread.currentThread()));
    }
    try {
      settle();
      change.run();
    } finally {
      guarded(this::endCall);
      if (outermost) {
        clock.setStopped(false);
        gate.unlock();
      }
    }
  }

  /** Within a call: waits until no callback is running. */
  void settle() {
    guarded(this::awaitCallbacks);
  }

  /** Runs the action between calls. A callback runs it at once, as the call is waiting for it. */
  void betweenCalls(Runnable action) {
    if (isPartOfCall()) {
      action.run();
      return;
    }
    gate.lock();
    try {
      action.run();
    } finally {
      gate.unlock();
    }
  }

  /** Runs a callback on a thread of its own; during a call, once the call next settles. */
  void start(Runnable callback) {
    guarded(
        () -> {
          unstarted.add(callback);
          if (callers.isEmpty()) {
            startCallbacks();
          }
          changed.signalAll();
        });
  }

  /** The thread has begun or ceased to wait for a lock. Calls do not wait for it meanwhile. */
  void setWaiting(Thread thread, boolean waiting) {
    guarded(
        () -> {
          if (waiting) {
            stopWaitingFor(thread);
          } else if (callbacks.contains(thread)) {
            running.add(thread);
          }
        });
  }

  private boolean isPartOfCall() {
    Thread self = Thread.currentThread();
    guard.lock();
    try {
      return callbacks.contains(self) || callers.contains(self);
    } finally {
      guard.unlock();
    }
  }

  /**
   * Nests this thread's call inside an open call that is waiting for it, if there is one. The two
   * would otherwise wait for each other.
   */
  private boolean joinOpenCall() {
    guard.lock();
    try {
      boolean joins = running.remove(Thread.currentThread()) && !callers.isEmpty();
      if (joins) {
        callers.push(Thread.currentThread());
      }
      return joins;
    } finally {
      guard.unlock();
    }
  }

  private void endCall() {
    awaitCallbacks();
    Thread caller = callers.pop();
    if (callbacks.contains(caller)) {
      running.add(caller);
    }
    changed.signalAll();
  }

  private void awaitCallbacks() {
    if (isQuiet()) {
      return;
    }
    boolean interrupted = false;
    long began = System.nanoTime();
    long lastActive = began;
    while (!isQuiet()) {
      long now = System.nanoTime();
      if (!isMyTurn() || !running.stream().allMatch(this::isParked)) {
        lastActive = now;
      }
      if (isMyTurn() && (now - lastActive > PARKED_PATIENCE || now - began > PATIENCE)) {
        callbacks.removeAll(running); // From now on they are like the test's other threads.
        running.clear();
        break;
      }
      try {
        var unused = changed.awaitNanos(LOOK_EVERY);
      } catch (InterruptedException e) {
        interrupted = true; // Often interruptOnLoss, aimed at the test's own thread.
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isQuiet() {
    if (!isMyTurn()) {
      return false;
    }
    startCallbacks();
    return running.isEmpty();
  }

  private boolean isMyTurn() {
    return Thread.currentThread().equals(callers.peek());
  }

  private boolean isParked(Thread thread) {
    return LockSupport.getBlocker(thread) != null && !guard.hasQueuedThread(thread);
  }

  private void startCallbacks() {
    while (!unstarted.isEmpty()) {
      Runnable callback = unstarted.remove();
      Thread thread = Threads.daemon("fake-callback", () -> run(callback));
      callbacks.add(thread);
      running.add(thread);
      thread.start();
    }
  }

  private void run(Runnable callback) {
    try {
      callback.run();
    } finally {
      guarded(
          () -> {
            callbacks.remove(Thread.currentThread());
            stopWaitingFor(Thread.currentThread());
          });
    }
  }

  private void stopWaitingFor(Thread thread) {
    if (running.remove(thread) && running.isEmpty()) {
      changed.signalAll();
    }
  }

  private void guarded(Runnable action) {
    guard.lock();
    try {
      action.run();
    } finally {
      guard.unlock();
    }
  }
}
