package io.github.batonlock.spi;

import java.time.Duration;

/**
 * The ability to let several owners hold one name, for read-write locks and semaphores.
 *
 * <p>Every claim has a limit, which is 1 for {@link LockStore#tryAcquire}. A claim is granted when
 * the holders, with it, are no more than the lowest limit among them. Each holder has an expiry and
 * a token of its own, and {@link LockStore#renew} and {@link LockStore#release} serve it as they
 * serve an exclusive one. They change nothing for the others.
 *
 * <p>The store object itself has to implement this interface. An object from {@link
 * LockStore#ability} does not count, because it could go round a store that wraps this one. The
 * exception is the one from {@link Abilities#forward}.
 */
public interface Sharing {
  /**
   * Like {@link LockStore#tryAcquire}, for one of at most {@code limit} holders. Tokens rise in the
   * order of the grants, shared or not. A busy answer's remaining time, if it has one, is no later
   * than when a lapse could make room.
   *
   * @param limit 1 or more, and {@link Integer#MAX_VALUE} for no limit. An owner that asks again
   *     gives the same limit.
   */
  Attempt tryAcquire(String name, String owner, Duration lease, int limit);
}
