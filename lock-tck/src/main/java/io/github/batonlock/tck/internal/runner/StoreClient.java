package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.internal.BoundAbility;
import io.github.batonlock.spi.LockStore;

/**
 * One client of the store: a {@code LockStore} that was opened on its own, and its label in
 * reports.
 */
public record StoreClient(String label, LockStore store) {
  public boolean can(Class<?> ability) {
    return store.ability(ability).isPresent();
  }

  /** Decides as the engine does, which is not by {@link #can}. */
  public boolean shares() {
    return BoundAbility.sharing(store).isPresent();
  }
}
