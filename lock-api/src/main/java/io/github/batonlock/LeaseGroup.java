package io.github.batonlock;

import io.github.batonlock.internal.engine.Engine;
import io.github.batonlock.internal.engine.Holding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * The leases of a {@link LockGroup}. Its methods do for all of them what those of {@link Lease} do
 * for one. The loss of any is the group's loss. The others are then still renewed, until the group
 * is released.
 */
public final class LeaseGroup implements AutoCloseable {
  private final Engine engine;
  private final List<Holding> holdings;
  private final Map<String, Lease> leases = new LinkedHashMap<>();

  LeaseGroup(Engine engine, List<Holding> holdings) {
    this.engine = engine;
    this.holdings = holdings;
    holdings.forEach(holding -> leases.put(holding.name(), new Lease(engine, holding)));
  }

  /**
   * The lease on one name, for its fencing token. Releasing it leaves the group invalid.
   *
   * @throws IllegalArgumentException if the group has no such name
   */
  public Lease lease(String name) {
    Lease lease = leases.get(Objects.requireNonNull(name, "name"));
    if (lease == null) {
      throw new IllegalArgumentException("The group has no lock named '" + name + "'.");
    }
    return lease;
  }

  /** Whether every lease {@linkplain Lease#isValid is valid}. Does no I/O. */
  public boolean isValid() {
    return holdings.stream().allMatch(Holding::isValid);
  }

  /** Throws the {@link LeaseLostException} of a lease that is not valid, if there is one. */
  public void ensureValid() {
    if (!isValid()) {
      throwIfLost();
      holdings.forEach(Holding::ensureValid);
    }
  }

  /** {@linkplain Lease#confirm Confirms} the leases one after another. */
  public void confirm() {
    ensureValid();
    holdings.forEach(engine::confirm);
    ensureValid();
  }

  /** Calls the listener once, with the first loss. See {@link Lease#onLost}. */
  public void onLost(Consumer<LeaseLostException> listener) {
    Objects.requireNonNull(listener, "listener");
    AtomicBoolean told = new AtomicBoolean();
    for (Holding holding : holdings) {
      holding.onLost(
          loss -> {
            if (!told.getAndSet(true)) {
              listener.accept(loss);
            }
          });
    }
  }

  /**
   * Gives up all the locks, in one request each, and returns false if any was lost before this
   * call. If a request fails, it and the rest go on in the background. See {@link Lease#release}.
   */
  public boolean release() {
    engine.releaseAll(holdings);
    return lasted();
  }

  /** Like {@link #release}, without blocking. The leases are invalid when this returns. */
  public CompletableFuture<Boolean> releaseAsync() {
    return engine.releaseAllAsync(holdings).thenApply(released -> lasted());
  }

  /** Like {@link #release}, but throws {@link LeaseLostException}. Once released, does nothing. */
  @Override
  public void close() {
    if (engine.releaseAll(holdings)) {
      throwIfLost();
    }
  }

  @Override
  public String toString() {
    return "Leases on " + leases.keySet();
  }

  private boolean lasted() {
    return holdings.stream().noneMatch(Holding::isLost);
  }

  private void throwIfLost() {
    for (Holding holding : holdings) {
      if (holding.isLost()) {
        throw holding.loss();
      }
    }
  }
}
