package io.github.batonlock;

/**
 * Work for {@link DistributedLock#runIfFree} and {@link DistributedLock#runWhenFree}.
 *
 * @param <E> the checked exception that the work may throw
 */
@FunctionalInterface
public interface LockedTask<E extends Exception> {
  /** Does the work. The lease is released afterwards, also if this throws. */
  void run(Lease lease) throws E;
}
