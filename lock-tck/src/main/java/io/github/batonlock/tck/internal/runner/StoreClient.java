package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.internal.BoundAbility;
import io.github.batonlock.spi.LockStore;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One client of the store: a {@code LockStore} that was opened on its own, and its label in
 * reports.
 *
 * @param thread makes all of the client's calls. If it is null, any thread does.
 */
public record StoreClient(String label, LockStore store, @Nullable Executor thread) {
  /** The same store, for calls that must not wait for each other. */
  public StoreClient onAnyThread() {
    return new StoreClient(label, store, null);
  }

  public boolean can(Class<?> ability) {
    return store.ability(ability).isPresent();
  }

  /** Decides as the engine does, which is not by {@link #can}. */
  public boolean shares() {
    return BoundAbility.sharing(store).isPresent();
  }
}
