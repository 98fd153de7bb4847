package io.github.batonlock.internal.engine;

import io.github.batonlock.internal.time.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Drives a wait for a future. Completing that future from outside withdraws the waiter. */
final class FutureWait extends Waiter {
  private final CompletableFuture<?> future;
  private final Predicate<Answer> deliver;
  private final Scheduler scheduler;
  private final Releases releases;
  private final Events events;

  /** For {@code deliver}, see {@link Engine#acquireAsync}. */
  FutureWait(
      String name,
      Terms terms,
      long wait,
      CompletableFuture<?> future,
      Predicate<Answer> deliver,
      Scheduler scheduler,
      Releases releases,
      Events events) {
    super(name, terms, wait, null, scheduler);
    this.future = future;
    this.deliver = deliver;
    this.scheduler = scheduler;
    this.releases = releases;
    this.events = events;
  }

  void start(Lines lines) {
    try {
      lines.add(this);
    } catch (IllegalStateException | UnsupportedOperationException refused) {
      future.completeExceptionally(refused);
    }
    // Unlike whenComplete, handle does not wrap each cancellation in a new exception.
    var unused =
        future.handle(
            (result, failure) -> {
              withdraw();
              return null;
            });
  }

  /** Takes the outcome to the future, and so runs the user's stages on this thread. */
  void complete() {
    try {
      Answer answer = report(events);
      Holding holding = answer.holding();
      if (!deliver.test(answer) && holding != null) {
        releases.releaseUnwanted(holding);
      }
    } catch (RuntimeException e) {
      future.completeExceptionally(e);
    }
  }

  /** The future of {@code callAsync} can be cancelled after the grant, too. */
  boolean isCancelled() {
    return future.isCancelled();
  }

  @Override
  boolean hasGivenUp() {
    return future.isDone();
  }

  @Override
  void wake() {
    scheduler.complete(this::complete);
  }
}
