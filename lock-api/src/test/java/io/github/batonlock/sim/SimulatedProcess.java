package io.github.batonlock.sim;

import static io.github.batonlock.sim.World.MS;
import static io.github.batonlock.sim.World.NEVER;

import io.github.batonlock.internal.time.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;

/** A process, as the engine sees it: a clock with an origin of its own, threads, and pauses. */
public final class SimulatedProcess implements Scheduler, World.Timeline {
  final World world;
  final String name;

  /** If set, callers leave their requests to the engine's threads, as virtual threads do. */
  public boolean virtualThreads;

  private final long origin;
  private final Deque<Runnable> jobs = new ArrayDeque<>();
  private final Deque<World.Fiber> idle = new ArrayDeque<>();
  private long pausedUntil = -1;
  private int alarmsSet;
  private int jobsOpen;
  private int jobsGiven;
  private int closes;

  public SimulatedProcess(World world, String name) {
    this.world = world;
    this.name = name;
    this.origin = world.random(1_000_000 * MS);
  }

  public <T> Task<T> start(String thread, Callable<T> body) {
    return new Task<>(world, thread, this, body);
  }

  /** Stops the node's alarms, jobs and tasks, as a long collection or SIGSTOP does. */
  public void pause(Duration time) {
    world.log(name + " pauses for " + time.toMillis() + " ms");
    pausedUntil = Math.max(pausedUntil, world.now() + time.toNanos());
  }

  /** Whether no alarm is set and no job is waiting or running. */
  public boolean isIdle() {
    return alarmsSet == 0 && jobsOpen == 0;
  }

  public int jobsGiven() {
    return jobsGiven;
  }

  public int closes() {
    return closes;
  }

  boolean pausedSince(long time) {
    return pausedUntil >= 0 && pausedUntil + MS >= time;
  }

  @Override
  public void at(long time, Runnable action) {
    world.at(
        time,
        () -> {
          if (world.now() < pausedUntil) {
            at(pausedUntil + world.random(MS / 5), action); // What fell due runs in any order.
          } else {
            action.run();
          }
        });
  }

  @Override
  public long now() {
    return origin + world.now();
  }

  @Override
  public Alarm alarm(Runnable action) {
    return new Alarm() {
      private Object setting;

      @Override
      public void set(long time) {
        cancel();
        Object thisSetting = new Object();
        setting = thisSetting;
        alarmsSet++;
        at(
            time - origin,
            () -> {
              if (setting == thisSetting && closes == 0) {
                cancel();
                action.run();
              }
            });
      }

      @Override
      public void cancel() {
        if (setting != null) {
          setting = null;
          alarmsSet--;
        }
      }
    };
  }

  @Override
  public void renew(Runnable job) {
    execute(job);
  }

  @Override
  public void request(Runnable job) {
    execute(job);
  }

  @Override
  public boolean callerMayRequest() {
    return !virtualThreads;
  }

  @Override
  public void tell(Runnable job) {
    execute(job);
  }

  @Override
  public void complete(Runnable job) {
    execute(job);
  }

  @Override
  public void startThread(String thread, Runnable task) {
    if (world.isClosed()) {
      return;
    }
    jobsOpen++;
    world.spawn(
        thread,
        this,
        () -> {
          task.run();
          jobsOpen--;
        });
  }

  @Override
  public Signal signal() {
    World.Fiber waiter = world.current();
    return new Signal() {
      private boolean raised;

      @Override
      public void raise() {
        raised = true;
        waiter.unpark();
      }

      @Override
      public boolean await() {
        while (!raised && !Thread.currentThread().isInterrupted()) {
          world.park(NEVER);
        }
        return raised;
      }
    };
  }

  @Override
  public void sleep(long nanos) {
    world.park(world.now() + nanos);
  }

  @Override
  public long random(long bound) {
    return world.random(bound);
  }

  @Override
  public void close() {
    closes++;
  }

  private void execute(Runnable job) {
    if (world.isClosed()) {
      return;
    }
    jobsGiven++;
    jobsOpen++;
    jobs.add(job);
    if (idle.isEmpty()) {
      world.spawn(name + "-pool", this, this::work);
    } else {
      idle.pop().unpark();
    }
  }

  private void work() {
    World.Fiber self = world.current();
    while (true) {
      jobs.remove().run();
      jobsOpen--;
      idle.push(self);
      world.await(() -> !idle.contains(self), NEVER);
    }
  }
}
