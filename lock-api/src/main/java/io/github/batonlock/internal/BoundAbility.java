package io.github.batonlock.internal;

import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Sharing;
import java.util.Optional;

/** An ability that is a separate object, and is right only for the names of one store. */
public interface BoundAbility {
  LockStore store();

  /**
   * The store's ability, unless it belongs to a store that this one wraps. Using that would go
   * round the wrapper, which may have changed the names.
   */
  static <T> Optional<T> own(LockStore store, Class<T> type) {
    return store.ability(type).filter(ability -> belongsTo(store, ability));
  }

  /**
   * The store itself if it can share, or else what {@code Abilities.forward} gives for it. Any
   * other object may belong to a wrapped store, and would then grant a name that the wrapper never
   * uses.
   */
  static Optional<Sharing> sharing(LockStore store) {
    return store instanceof Sharing itself
        ? Optional.of(itself)
        : own(store, Sharing.class).filter(BoundAbility.class::isInstance);
  }

  @SuppressWarnings("ReferenceEquality") // A proxy may claim to equal the store that it wraps.
  private static boolean belongsTo(LockStore store, Object ability) {
    if (ability instanceof BoundAbility bound) {
      return bound.store() == store;
    }
    return !(ability instanceof LockStore other) || other == store;
  }
}
