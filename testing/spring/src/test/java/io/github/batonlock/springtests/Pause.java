package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Outcomes.resultOf;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** Work for {@link Accounts} that lasts until the test ends it. */
final class Pause implements Supplier<Mono<?>> {
  private final CompletableFuture<Void> begun = new CompletableFuture<>();
  private final CompletableFuture<Void> end = new CompletableFuture<>();

  @Override
  public Mono<?> get() {
    begun.complete(null);
    return Mono.fromFuture(end, true);
  }

  boolean hasBegun() {
    return begun.isDone();
  }

  void awaitBegin() {
    resultOf(begun);
  }

  void end() {
    end.complete(null);
  }
}
