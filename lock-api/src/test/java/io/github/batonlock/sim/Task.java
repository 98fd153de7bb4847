package io.github.batonlock.sim;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** A thread of the application, and what came of it. */
public final class Task<T> {
  private final World world;
  private final Thread thread;
  private final CompletableFuture<T> outcome = new CompletableFuture<>();

  Task(World world, String name, World.Timeline timeline, Callable<T> body) {
    this.world = world;
    this.thread = world.spawn(name, timeline, () -> run(body)).thread;
  }

  public void interrupt() {
    thread.interrupt();
  }

  public boolean isDone() {
    return outcome.isDone();
  }

  /** Waits for the result. */
  public T join() {
    Throwable thrown = failure();
    if (thrown != null) {
      throw new AssertionError(thread.getName() + " threw " + thrown, thrown);
    }
    return outcome.join();
  }

  /** Waits for the end, and returns what was thrown or null. */
  public Throwable failure() {
    return world.failureOf(outcome);
  }

  private void run(Callable<T> body) {
    try {
      outcome.complete(body.call());
    } catch (Exception | AssertionError e) {
      outcome.completeExceptionally(e);
    }
  }
}
