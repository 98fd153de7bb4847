package io.github.batonlock.internal.engine;

import io.github.batonlock.Lease;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asynchronous work under a lease. It does for a stage what try-with-resources does for a block: it
 * releases when the work has ended, and reports a loss unless the work has a failure of its own.
 */
public final class AsyncCall<T extends @Nullable Object> {
  private final Function<Lease, ? extends CompletionStage<T>> work;
  private final CompletableFuture<T> result;

  public AsyncCall(
      Function<Lease, ? extends CompletionStage<T>> work, CompletableFuture<T> result) {
    this.work = work;
    this.result = result;
  }

  /** Starts the work. Returns false, and leaves the lease alone, if nobody wants the result. */
  public boolean start(Lease lease) {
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

  private void finish(Lease lease, @Nullable T value, @Nullable Throwable thrown) {
    Throwable failure =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    var unused = lease.releaseAsync().thenAccept(lasted -> complete(lease, lasted, value, failure));
  }

  private void complete(
      Lease lease, boolean lasted, @Nullable T value, @Nullable Throwable failure) {
    try {
      if (!lasted) {
        lease.ensureValid();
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
