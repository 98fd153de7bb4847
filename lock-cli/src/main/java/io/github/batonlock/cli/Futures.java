package io.github.batonlock.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Waits for futures on the main thread. */
final class Futures {
  private Futures() {}

  /** Returns when one of them has completed, well or not. */
  static void awaitEither(CompletableFuture<?> one, CompletableFuture<?> other) {
    CompletableFuture.anyOf(one, other).handle((result, failure) -> true).join();
  }

  /** Throws the future's own failure, which decides the exit status. */
  static <T> T resultOf(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
