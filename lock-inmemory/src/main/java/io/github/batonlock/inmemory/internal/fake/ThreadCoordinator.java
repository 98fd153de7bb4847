package io.github.batonlock.inmemory.internal.fake;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.time.Threads;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/**
 * Makes the fake's calls deterministic although real threads take part.
 *
 * <p>A <em>call</em> is one of the test's commands to the fleet, such as {@code advance}. An
 * <em>actor</em> is a thread that is acquiring a lock or running a listener.
 *
 * <p>A {@linkplain #call call} stops the clock and waits until every actor has finished or is
 * parked. While it runs, only a listener can begin an acquisition or return from one. So the code
 * under test sees the whole call as one step. If an actor makes a call itself, that call runs
 * inside the one that is waiting for the actor.
 */
final class ThreadCoordinator {
  /** How long a call waits for actors that are all blocked in the user's code. */
  private static final long BLOCKED_PATIENCE = SECONDS.toNanos(1);

  /** How long it waits for those that seem busy, as a thread that reads a socket does. */
  private static final long PATIENCE = SECONDS.toNanos(10);

  private static final long LOOK_EVERY = MILLISECONDS.toNanos(20);

  private final FakeClock clock;

  /** Held through the outermost call. Fair, so that a loop of calls starves no acquisition. */
  private final ReentrantLock gate = new ReentrantLock(true);

  /** Guards all that follows. No code of the engine or the user runs under it. */
  private final ReentrantLock guard = new ReentrantLock();

  private final Condition changed = guard.newCondition();
  private final Map<Thread, Actor> actors = new HashMap<>();
  private final Set<Actor> running = new HashSet<>();
  private final Queue<Runnable> untold = new ArrayDeque<>();
  private final ArrayDeque<Thread> callers = new ArrayDeque<>();

  private static final class Actor {
    final Thread thread;
    boolean listening;
    int acquiring;
    boolean permit;
    volatile boolean parked;

    Actor(Thread thread) {
      this.thread = thread;
    }
  }

  ThreadCoordinator(FakeClock clock) {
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

  /** Within a call: waits until no actor is running. */
  void settle() {
    guarded(this::awaitQuiet);
  }

  /**
   * Within a call: settles, then moves the clock to the next event, but no further than a limit.
   */
  long step(LongSupplier nextEvent, long limit) {
    guard.lock();
    try {
      awaitQuiet();
      long step = Math.max(0, Math.min(limit, nextEvent.getAsLong() - clock.now()));
      clock.add(step);
      return step;
    } finally {
      guard.unlock();
    }
  }

  /** Runs a listener on a thread of its own; during a call, once the call next settles. */
  void tell(Runnable listener) {
    guarded(
        () -> {
          untold.add(listener);
          if (callers.isEmpty()) {
            startListeners();
          }
          changed.signalAll();
        });
  }

  void beginAcquiring() {
    guard.lock();
    try {
      Actor actor = actors.get(Thread.currentThread());
      if (actor != null) {
        actor.acquiring++;
        return;
      }
    } finally {
      guard.unlock();
    }
    betweenCalls(() -> admit(Thread.currentThread()).acquiring++);
  }

  void endAcquiring() {
    guard.lock();
    try {
      Actor actor = self();
      actor.acquiring--;
      if (!dismissIfDone(actor)) {
        return;
      }
    } finally {
      guard.unlock();
    }
    // Wait for the call to end, or the rest of a jump would race with the work under the lock.
    betweenCalls(() -> {});
  }

  boolean isAcquiring() {
    guard.lock();
    try {
      Actor actor = actors.get(Thread.currentThread());
      return actor != null && actor.acquiring > 0;
    } finally {
      guard.unlock();
    }
  }

  /** Blocks an acquiring thread until {@link #unpark} or an interrupt. */
  void park() {
    Actor actor;
    guard.lock();
    try {
      actor = self();
      if (actor.permit) {
        actor.permit = false;
        return;
      }
      actor.parked = true;
      stopWaitingFor(actor);
    } finally {
      guard.unlock();
    }
    while (actor.parked) {
      LockSupport.park(this);
      if (actor.thread.isInterrupted()) {
        unpark(actor.thread);
      }
    }
  }

  /** Counts the thread as running at once, so that a call waits for it even before it has woken. */
  void unpark(Thread thread) {
    guarded(
        () -> {
          Actor actor = actors.get(thread);
          if (actor != null && actor.parked) {
            actor.parked = false;
            running.add(actor);
            LockSupport.unpark(thread);
          } else if (actor != null) {
            actor.permit = true;
          }
        });
  }

  /**
   * Nests this thread's call inside an open call that is waiting for it, if there is one. The two
   * would otherwise wait for each other.
   */
  private boolean joinOpenCall() {
    guard.lock();
    try {
      boolean joins = running.remove(actors.get(Thread.currentThread())) && !callers.isEmpty();
      if (joins) {
        callers.push(Thread.currentThread());
      }
      return joins;
    } finally {
      guard.unlock();
    }
  }

  private void endCall() {
    awaitQuiet();
    Actor actor = actors.get(callers.pop());
    if (actor != null) {
      running.add(actor);
    }
    changed.signalAll();
  }

  private void awaitQuiet() {
    if (isQuiet()) {
      return;
    }
    boolean interrupted = false;
    long began = System.nanoTime();
    long lastBusy = began;
    while (!isQuiet()) {
      long now = System.nanoTime();
      if (!isMyTurn() || running.stream().anyMatch(this::isBusy)) {
        lastBusy = now;
      }
      if (isMyTurn() && (now - lastBusy > BLOCKED_PATIENCE || now - began > PATIENCE)) {
        List.copyOf(running).forEach(this::giveUpOn);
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
    startListeners();
    return running.isEmpty();
  }

  private boolean isMyTurn() {
    return Thread.currentThread().equals(callers.peek());
  }

  private boolean isBusy(Actor actor) {
    return actor.thread.getState() == Thread.State.RUNNABLE || guard.hasQueuedThread(actor.thread);
  }

  private void startListeners() {
    while (!untold.isEmpty()) {
      Runnable listener = untold.remove();
      Thread thread = Threads.daemon("fake-listener", () -> listen(listener));
      admit(thread).listening = true;
      thread.start();
    }
  }

  private void listen(Runnable listener) {
    try {
      listener.run();
    } finally {
      guarded(
          () -> {
            Actor actor = actors.get(Thread.currentThread());
            if (actor != null) {
              giveUpOn(actor);
            }
          });
    }
  }

  private Actor admit(Thread thread) {
    Actor actor = new Actor(thread);
    actors.put(thread, actor);
    running.add(actor);
    return actor;
  }

  /** Stops waiting for the actor. A listener's thread is from now on treated like any other. */
  private void giveUpOn(Actor actor) {
    actor.listening = false;
    if (!dismissIfDone(actor)) {
      stopWaitingFor(actor);
    }
  }

  private boolean dismissIfDone(Actor actor) {
    boolean done = !actor.listening && actor.acquiring == 0;
    if (done) {
      actors.remove(actor.thread);
      stopWaitingFor(actor);
    }
    return done;
  }

  private void stopWaitingFor(Actor actor) {
    running.remove(actor);
    if (running.isEmpty()) {
      changed.signalAll();
    }
  }

  private Actor self() {
    return Objects.requireNonNull(actors.get(Thread.currentThread()));
  }

  private void betweenCalls(Runnable action) {
    gate.lock();
    try {
      guarded(action);
    } finally {
      gate.unlock();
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
