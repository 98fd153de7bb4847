package io.github.batonlock.tck;

import io.github.batonlock.spi.LockStore;

/** A store that was opened on its own, and what reports call it. */
record Client(String label, LockStore store) {
  boolean can(Class<?> ability) {
    return store.ability(ability).isPresent();
  }
}
