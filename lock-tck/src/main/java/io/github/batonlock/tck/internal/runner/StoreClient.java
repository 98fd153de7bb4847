package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.spi.LockStore;

/** A store that was opened on its own, and what reports call it. */
public record StoreClient(String label, LockStore store) {
  public boolean can(Class<?> ability) {
    return store.ability(ability).isPresent();
  }
}
