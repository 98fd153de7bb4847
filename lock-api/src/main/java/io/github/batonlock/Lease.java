package io.github.batonlock;

import io.github.batonlock.internal.engine.Engine;
import io.github.batonlock.internal.engine.Holding;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One holding of a lock. It belongs to no thread, is not reentrant, and is renewed in the
 * background until it is released or lost. One that nobody closes is renewed for ever; {@link
 * DistributedLock#holdAtMost} guards against that.
 *
 * <p>A process can pause just after any check, and a store can forget a lock. Only a resource that
 * checks the {@linkplain #fencingToken fencing token} is safe through both.
 */
public final class Lease implements AutoCloseable {
  private final Engine engine;
  private final Holding holding;

  Lease(Engine engine, Holding holding) {
    this.engine = engine;
    this.holding = holding;
  }

  /** The lock's name. */
  public String name() {
    return holding.name();
  }

  /**
   * A number above that of every earlier holder of this name. Send it with each write, and have the
   * resource refuse any token below the highest it has seen. Tokens of different backends are not
   * comparable. Holders that share a name have different tokens, which rise in the order of their
   * grants.
   */
  public long fencingToken() {
    return holding.fencingToken();
  }

  /**
   * Whether the lease can be relied on at this moment. Does no I/O. It turns false before the store
   * lets the lock lapse, and stays false. A lock that was deleted is noticed at the next renewal.
   */
  public boolean isValid() {
    return holding.isValid();
  }

  /** Throws {@link LeaseLostException} unless the lease {@linkplain #isValid is valid}. */
  public void ensureValid() {
    holding.ensureValid();
  }

  /**
   * Renews the lease now, and then does as {@link #ensureValid}. Call it before a step that cannot
   * be undone: it notices at once a lock that the store has lost.
   *
   * @throws LockStoreException if the store failed. That does not end the lease.
   */
  public void confirm() {
    engine.confirm(holding);
  }

  /** Like {@link #confirm}, without blocking. */
  public CompletableFuture<Void> confirmAsync() {
    return engine.confirmAsync(holding);
  }

  /**
   * Calls the listener once if the lease is lost, on a thread where it may block. If the lease is
   * already lost, it is called at once on this thread. What it throws is logged.
   */
  public void onLost(Consumer<LeaseLostException> listener) {
    holding.onLost(listener);
  }

  /**
   * Gives up the lock, in one request. Returns false if the lease was lost before this call, so
   * that the work may not have been protected to its end.
   *
   * <p>If the store cannot be reached, the work was still protected: this returns true, and the
   * release is retried in the background. It works on an interrupted thread and keeps the flag.
   * Calling it again repeats the answer.
   */
  public boolean release() {
    engine.release(holding);
    return !holding.isLost();
  }

  /**
   * Like {@link #release}, without blocking. The lease is invalid when this returns. Cancelling the
   * future does not stop the release.
   */
  public CompletableFuture<Boolean> releaseAsync() {
    return engine.releaseAsync(holding);
  }

  /** Like {@link #release}, but throws {@link LeaseLostException}. Once released, does nothing. */
  @Override
  public void close() {
    if (engine.release(holding) && holding.isLost()) {
      throw holding.loss();
    }
  }

  @Override
  public String toString() {
    return "Lease on '" + name() + "' with token " + fencingToken();
  }

  Holding holding() {
    return holding;
  }
}
