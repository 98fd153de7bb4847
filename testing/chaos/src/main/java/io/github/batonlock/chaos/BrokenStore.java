package io.github.batonlock.chaos;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A lock that the checker must catch, with another flaw for each name.
 *
 * <ul>
 *   <li>A: Redis is asked for a fiftieth of the lease, and every release claims success.
 *   <li>B: the same short lease, honest releases, and a token that counts whole seconds.
 *   <li>C: a release keeps the lock for an hour.
 *   <li>D: the first request hangs.
 *   <li>E: a writer is let in as a reader.
 *   <li>F: every limit is ignored.
 * </ul>
 *
 * It also leaves a thread behind.
 */
final class BrokenStore implements LockStore, Sharing {
  private final LockStore store;
  private final Timer neverCancelled = new Timer("broken-lock-timer", true);
  private final AtomicBoolean hasHung = new AtomicBoolean();

  BrokenStore(LockStore store) {
    this.store = store;
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    Name lock = Name.valueOf(name);
    if (lock == Name.E) {
      return tryAcquire(name, owner, lease, 1);
    }
    if (lock == Name.D && !hasHung.getAndSet(true)) {
      var unused = new CompletableFuture<>().completeOnTimeout("", 6, SECONDS).join();
    }
    boolean cutShort = lock == Name.A || lock == Name.B;
    Attempt attempt = store.tryAcquire(name, owner, cutShort ? lease.dividedBy(50) : lease);
    return lock == Name.B && attempt.isGranted()
        ? Attempt.granted(attempt.fencingToken() / 1_000_000)
        : attempt;
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    return ((Sharing) store).tryAcquire(name, owner, lease, Integer.MAX_VALUE);
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return store.renew(name, owner, lease);
  }

  @Override
  public boolean release(String name, String owner) {
    return switch (Name.valueOf(name)) {
      case A -> {
        store.release(name, owner);
        yield true;
      }
      case C -> store.renew(name, owner, Duration.ofHours(1));
      default -> store.release(name, owner);
    };
  }

  @Override
  public void close() {
    neverCancelled.purge();
    store.close();
  }
}
