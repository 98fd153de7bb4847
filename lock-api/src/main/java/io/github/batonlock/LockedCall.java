package io.github.batonlock;

import org.jspecify.annotations.Nullable;

/**
 * Work with a result, for {@link DistributedLock#callIfFree} and {@link
 * DistributedLock#callWhenFree}.
 *
 * @param <T> the result
 * @param <E> the checked exception that the work may throw
 */
@FunctionalInterface
public interface LockedCall<T extends @Nullable Object, E extends Exception> {
  /** Does the work. The lease is released afterwards, also if this throws. */
  T call(Lease lease) throws E;
}
