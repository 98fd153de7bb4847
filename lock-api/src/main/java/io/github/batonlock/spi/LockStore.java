package io.github.batonlock.spi;

import java.time.Duration;
import java.util.Optional;

/**
 * Records who holds each name and until when. Baton builds renewal, waiting and loss detection on
 * top of these three operations.
 *
 * <p>A store is thread-safe, bounds each call in time, and commits each call on its own, outside
 * any transaction of the caller. It reports failure with {@link
 * io.github.batonlock.LockStoreException}, or {@link io.github.batonlock.StoreUnavailableException}
 * when trying again may help, and never as busy or {@code false}.
 *
 * <p>Names are 1 to 1,024 bytes of UTF-8 and owners at most 255 ASCII characters; both are compared
 * exactly. Durations are whole milliseconds, from 1 ms to 365 days. A lock may lapse late, never
 * early. {@code lock-tck} checks the whole contract.
 */
public interface LockStore extends AutoCloseable {
  /**
   * Takes the name and sets its expiry in one step, if it is free or already this owner's. A new
   * holder's token is above every earlier holder's; a repeat restarts the lease, with a token no
   * lower. A refusal changes nothing.
   */
  Attempt tryAcquire(String name, String owner, Duration lease);

  /**
   * Makes the lock end {@code lease} from now, even if that is sooner than before. Returns false,
   * changing nothing, unless this owner holds it.
   */
  boolean renew(String name, String owner, Duration lease);

  /**
   * Frees the name. Returns false, changing nothing, unless this owner holds it. A store that may
   * have sent the request twice repeats the first answer or throws.
   */
  boolean release(String name, String owner);

  /**
   * An optional ability, such as {@link Inspection} or {@link BatchRenewal}. Does no I/O. A store
   * that wraps another answers with {@link Abilities#forward}.
   */
  default <T> Optional<T> ability(Class<T> type) {
    return Optional.empty();
  }

  /** Gives up connections and threads. Frees no lock. */
  @Override
  default void close() {}
}
