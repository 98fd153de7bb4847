package io.github.batonlock.internal.engine;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asynchronous work under a lease. It does for a stage what try-with-resources does for a block: it
 * releases when the work has ended, and reports a loss unless the work has a failure of its own.
 */
public final class AsyncCall<L, T extends @Nullable Object> {
  private final Function<L, ? extends CompletionStage<T>> work;
  private final CompletableFuture<T> result;
  private final Function<L, CompletableFuture<Boolean>> releaseAsync;
  private final Consumer<L> ensureValid;

  /** {@code L} is a lease or a group of them, and the last two are its methods of those names. */
  public AsyncCall(
      Function<L, ? extends CompletionStage<T>> work,
      CompletableFuture<T> result,
      Function<L, CompletableFuture<Boolean>> releaseAsync,
      Consumer<L> ensureValid) {
    this.work = Objects.requireNonNull(work, "work");
    this.result = result;
    this.releaseAsync = releaseAsync;
    this.ensureValid = ensureValid;
  }

  /** Starts the work. Returns false, and leaves the lease alone, if nobody wants the result. */
  public boolean start(L lease) {
    if (result.isDone()) {
      return false;
    }
    try {
      var unused =
          Objects.requireNonNull(work.apply(lease), "The work returned null instead of a stage.")
              .whenComplete((value, failure) -> finish(lease, value, failure));
    } catch (Throwable e) {
      finish(lease, null, e);
    }
    return true;
  }

  private void finish(L lease, @Nullable T value, @Nullable Throwable thrown) {
    Throwable failure =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    var unused =
        releaseAsync.apply(lease).thenAccept(lasted -> complete(lease, lasted, value, failure));
  }

  private void complete(L lease, boolean lasted, @Nullable T value, @Nullable Throwable failure) {
    try {
      if (!lasted) {
        ensureValid.accept(lease);
      }
    } catch (RuntimeException loss) {
      if (failure == null) {
        result.completeExceptionally(loss);
        return;
      }
      failure.addSuppressed(loss);
    }
    if (failure == null) {
      result.complete(value);
    } else {
      result.completeExceptionally(failure);
    }
  }
}
