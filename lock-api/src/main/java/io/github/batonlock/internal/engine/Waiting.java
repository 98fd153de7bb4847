package io.github.batonlock.internal.engine;

import io.github.batonlock.internal.time.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * What the drivers of a wait work with.
 *
 * @param defaults has the builder's {@code holdAtMost}
 */
record Waiting(
    Terms defaults,
    StoreGateway store,
    Lines lines,
    Releases releases,
    Scheduler scheduler,
    Events events) {

  /** See {@link Engine#acquireAsync}. The terms are taken as they are. */
  void acquireAsync(
      String name, Terms terms, long wait, CompletableFuture<?> future, Predicate<Answer> deliver) {
    new FutureWait(name, terms, wait, future, deliver, scheduler, releases, events).start(lines);
  }
}
