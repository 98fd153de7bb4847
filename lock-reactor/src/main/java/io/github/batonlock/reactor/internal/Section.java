package io.github.batonlock.reactor.internal;

import io.github.batonlock.LeaseLostException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * One subscription to a {@link LockedFlux}. It passes the work's items down, and the subscriber's
 * demand and cancellation up. The end of the work reaches the subscriber only through the locking
 * call, and so after the release.
 */
public final class Section<T> extends Operators.DeferredSubscription implements CoreSubscriber<T> {
  /** Serialized, because a loss is signalled from another thread than the items. */
  private final CoreSubscriber<T> subscriber;

  private final CompletableFuture<@Nullable Void> workEnded = new CompletableFuture<>();
  private volatile @Nullable CompletableFuture<?> call;

  /** The subscriber has cancelled. {@code isCancelled()} is true after an {@link #abort} too. */
  private volatile boolean abandoned;

  Section(CoreSubscriber<? super T> subscriber) {
    this.subscriber = Operators.serialize(subscriber);
  }

  void begin(Function<Section<T>, CompletableFuture<?>> locking) {
    subscriber.onSubscribe(this);
    if (abandoned) {
      return;
    }
    CompletableFuture<?> started;
    try {
      started = locking.apply(this);
    } catch (RuntimeException refused) {
      subscriber.onError(refused);
      return;
    }
    call = started;
    if (abandoned) {
      started.cancel(false);
    }
    var unused = started.handle((result, failure) -> signalEnd(failure));
  }

  /**
   * Subscribes to the work. The future completes when the work ends, or when a cancellation has
   * reached it. Work that runs inside its {@code subscribe} is over when this returns.
   */
  public CompletableFuture<@Nullable Void> run(Supplier<? extends Publisher<? extends T>> work) {
    try {
      if (!isCancelled()) {
        Objects.requireNonNull(work.get(), "The work returned null instead of a publisher.")
            .subscribe(this);
      }
    } catch (RuntimeException | Error e) {
      workEnded.completeExceptionally(e);
    }
    return workEnded;
  }

  /** Whether the subscriber has cancelled. */
  public boolean isAbandoned() {
    return abandoned;
  }

  /** Cancels the work, and ends it with this failure. */
  public void abort(Throwable failure) {
    super.cancel();
    workEnded.completeExceptionally(failure);
  }

  @Override
  public void cancel() {
    abandoned = true;
    CompletableFuture<?> started = call;
    if (started != null) {
      started.cancel(false);
    }
    try {
      super.cancel();
    } finally {
      workEnded.complete(null);
    }
  }

  @Override
  public Context currentContext() {
    return subscriber.currentContext();
  }

  @Override
  public void onSubscribe(Subscription work) {
    set(work);
  }

  @Override
  public void onNext(T item) {
    if (isCancelled()) {
      Operators.onDiscard(item, currentContext());
    } else {
      subscriber.onNext(item);
    }
  }

  /**
   * Work that fails because it was aborted must not hide the reason for that. A subscriber that has
   * cancelled gets a late failure as it would without a lock, but for a loss, which is in the log.
   */
  @Override
  public void onError(Throwable failure) {
    if (!isCancelled()) {
      workEnded.completeExceptionally(failure);
    } else if (abandoned && !(failure instanceof LeaseLostException)) {
      subscriber.onError(failure);
    }
  }

  @Override
  public void onComplete() {
    if (!isCancelled()) {
      workEnded.complete(null);
    }
  }

  private @Nullable Void signalEnd(@Nullable Throwable failure) {
    if (abandoned) {
      return null;
    }
    if (failure == null) {
      subscriber.onComplete();
    } else {
      subscriber.onError(failure);
    }
    return null;
  }
}
