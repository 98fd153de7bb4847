package io.github.batonlock.sim;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Virtual time, and threads of which one runs at a time, so that a seed decides all that happens.
 *
 * <p>The thread that makes the world is one of them. Time stands still while a thread runs. When it
 * blocks, it runs the coming events itself, until one of them resumes some thread.
 */
public final class World implements AutoCloseable {
  public static final long MS = 1_000_000;
  public static final long NEVER = Long.MAX_VALUE;
  private static final int MAX_EVENTS = 2_000_000;

  /** Decides when something happens: the world at the time given, a paused node later. */
  interface Timeline {
    void at(long time, Runnable action);
  }

  private record Event(long time, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  private record TraceEntry(long time, String text) {}

  /** Unwinds the threads that are left when the world closes. */
  static final class Ended extends Error {
    private static final long serialVersionUID = 1L;

    Ended() {
      super(null, null, false, false);
    }
  }

  private final SplittableRandom random;
  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final List<TraceEntry> trace = new ArrayList<>();
  private final List<Fiber> fibers = new ArrayList<>();
  private final Fiber main = new Fiber(this::at, Thread.currentThread());

  private Runnable afterEachStep = () -> {};
  private long now;
  private long scheduled;
  private Throwable failure;
  private boolean closed;

  /** Null while events run. */
  private Fiber running = main;

  /** Passing it on is what orders the threads' reads and writes of everything else. */
  private volatile Fiber turn = main;

  public World(long seed) {
    random = new SplittableRandom(seed);
  }

  public long now() {
    return now;
  }

  /** From zero up to but excluding the bound. */
  long random(long bound) {
    return random.nextLong(bound);
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[(int) random(choices.length)];
  }

  <T> T oneOf(List<T> choices) {
    return choices.get((int) random(choices.size()));
  }

  /** The action must not block. */
  public void after(Duration delay, Runnable action) {
    at(now + delay.toNanos(), action);
  }

  void at(long time, Runnable action) {
    if (time != NEVER) {
      events.add(new Event(Math.max(time, now), scheduled++, action));
    }
  }

  void afterEachStep(Runnable check) {
    afterEachStep = check;
  }

  /** Waits, for up to an hour, until the future is done. Returns what it failed with, or null. */
  public Throwable failureOf(CompletableFuture<?> future) {
    Fiber waiter = current();
    CompletableFuture<Throwable> outcome = future.handle((result, thrown) -> thrown);
    var unused = outcome.thenRun(waiter::unpark);
    await(outcome::isDone, now + Duration.ofHours(1).toNanos());
    if (!outcome.isDone()) {
      throw new AssertionError("A future or a task never ended.");
    }
    Throwable thrown = outcome.join();
    return thrown instanceof CompletionException ? thrown.getCause() : thrown;
  }

  /** Waits for the future's result. */
  public <T> T join(CompletableFuture<T> future) {
    failureOf(future);
    return future.join();
  }

  /** Lets the time pass. An interrupt does not end it, and is kept. */
  public void sleep(Duration time) {
    long until = now + time.toNanos();
    await(() -> false, until);
  }

  /** {@link Thread#sleep} in virtual time. */
  public void sleepInterruptibly(Duration time) throws InterruptedException {
    long until = now + time.toNanos();
    while (now < until && !Thread.currentThread().isInterrupted()) {
      park(until);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Blocks until the time, or until the condition holds after an unpark. Keeps an interrupt. */
  void await(BooleanSupplier condition, long until) {
    boolean interrupted = false;
    while (!condition.getAsBoolean() && now < until) {
      interrupted |= Thread.interrupted();
      park(until);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** {@link LockSupport#parkUntil} in virtual time. */
  void park(long until) {
    if (closed) {
      throw new Ended();
    }
    if (running == null) {
      throw new IllegalStateException("An alarm or a callback blocked.");
    }
    running.park(until);
  }

  Fiber current() {
    return running;
  }

  Fiber spawn(String name, Timeline timeline, Runnable body) {
    Fiber fiber = new Carrier(name, timeline, body).fiber;
    fibers.add(fiber);
    fiber.thread.start();
    fiber.blocked = true;
    fiber.unpark();
    return fiber;
  }

  void log(String text) {
    trace.add(new TraceEntry(now, text));
  }

  String trace() {
    return trace.stream()
        .map(line -> String.format(Locale.ROOT, "%12.3f ms  %s", line.time / 1e6, line.text))
        .collect(joining("\n"));
  }

  @Override
  public void close() {
    closed = true;
    boolean interrupted = Thread.interrupted();
    for (Fiber fiber : List.copyOf(fibers)) {
      passTurn(fiber);
      try {
        fiber.thread.join();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  boolean isClosed() {
    return closed;
  }

  /** Runs events until one resumes a thread. A failure resumes the test's own. */
  private Fiber runEvents() {
    running = null;
    while (running == null && failure == null) {
      try {
        afterEachStep.run();
        Event event = events.poll();
        if (event == null || scheduled > MAX_EVENTS) {
          throw new IllegalStateException(event == null ? "Deadlock." : "Livelock.");
        }
        now = event.time;
        event.action.run();
      } catch (RuntimeException | Error e) {
        failure = e;
      }
    }
    if (failure != null) {
      running = main;
    }
    return running;
  }

  private void passTurn(Fiber next) {
    turn = next;
    LockSupport.unpark(next.thread);
  }

  /** A thread's state in the world. */
  final class Fiber {
    final Thread thread;
    private final Timeline timeline;
    private boolean blocked;
    private boolean permit;
    private boolean interruptDue;
    private long parks;

    private Fiber(Timeline timeline, Thread thread) {
      this.timeline = timeline;
      this.thread = thread;
    }

    void unpark() {
      permit = true;
      if (blocked) {
        resumeAt(now + random(MS / 20)); // Threads that are woken together run in any order.
      }
    }

    private void park(long until) {
      if (!permit && !thread.isInterrupted()) {
        blocked = true;
        resumeAt(until);
        Fiber next = runEvents();
        if (next != this) {
          passTurn(next);
          awaitTurn();
        }
        if (failure != null) {
          throw new AssertionError("The simulated world failed: " + failure, failure);
        }
        deliverInterrupt();
      }
      permit = false;
    }

    private void resumeAt(long time) {
      long thisPark = parks;
      timeline.at(
          time,
          () -> {
            if (parks == thisPark) {
              parks++;
              blocked = false;
              running = this;
            }
          });
    }

    private void awaitTurn() {
      while (turn != this) {
        LockSupport.park();
        interruptDue |= Thread.interrupted();
      }
      if (closed) {
        throw new Ended();
      }
    }

    private void deliverInterrupt() {
      if (interruptDue) {
        interruptDue = false;
        thread.interrupt();
      }
    }
  }

  /** Turns an interrupt into an event, since a real one would wake the thread out of turn. */
  private final class Carrier extends Thread {
    final Fiber fiber;
    private final Runnable body;

    Carrier(String name, Timeline timeline, Runnable body) {
      super(name);
      this.fiber = new Fiber(timeline, this);
      this.body = body;
      setDaemon(true);
    }

    @Override
    public void interrupt() {
      if (running == fiber) {
        super.interrupt();
      } else {
        fiber.interruptDue = true;
        fiber.unpark();
      }
    }

    @Override
    public void run() {
      try {
        fiber.awaitTurn();
        fiber.deliverInterrupt();
        body.run();
      } catch (RuntimeException | Error e) {
        failure = e;
      }
      if (!closed) {
        passTurn(runEvents());
      }
    }
  }
}
