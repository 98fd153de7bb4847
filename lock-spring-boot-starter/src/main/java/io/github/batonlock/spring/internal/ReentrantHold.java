package io.github.batonlock.spring.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * One thread's hold on a lock, used by its nested calls and by the transactions that they ran in.
 *
 * <p>It enters the JDK view just once and counts the rest itself. That view forgets a lost lease at
 * the first unlock, and a second call could then take a new lease in the middle of the old one's
 * work.
 */
public final class ReentrantHold {
  private record Key(Locks locks, String name, Thread thread) {}

  private static final Map<Key, ReentrantHold> ALL = new ConcurrentHashMap<>();

  private final Key key;
  private final DistributedLock lock;
  private final Lease lease;
  private final AtomicInteger uses = new AtomicInteger(1);

  private ReentrantHold(Key key, DistributedLock lock) {
    this.key = key;
    this.lock = lock;
    this.lease = lock.currentLease().orElseThrow();
  }

  /**
   * Takes or re-enters the lock for one use, which must {@link #leave}. Null if it is busy. The
   * lease of a re-entered hold may have been lost.
   */
  public static @Nullable ReentrantHold enter(Locks locks, DistributedLock lock, Duration wait)
      throws InterruptedException {
    Key key = new Key(locks, lock.name(), Thread.currentThread());
    ReentrantHold held = ALL.get(key);
    if (held != null && held.uses.getAndUpdate(uses -> uses > 0 ? uses + 1 : 0) > 0) {
      return held;
    }
    if (held != null) {
      held.unlock(); // Another thread ended it, and could not do this.
    }
    Lock view = lock.asJdkLock();
    if (!(wait.isZero() ? view.tryLock() : view.tryLock(NANOSECONDS.convert(wait), NANOSECONDS))) {
      return null;
    }
    ReentrantHold hold = new ReentrantHold(key, lock);
    ALL.put(key, hold);
    return hold;
  }

  public Lease lease() {
    return lease;
  }

  /** Adds a use, which must {@link #leave}. Only for a caller that has one already. */
  public void retain() {
    uses.incrementAndGet();
  }

  /** Ends one use, and with the last the hold. Throws if the lease was lost. */
  public void leave() {
    if (uses.decrementAndGet() > 0) {
      lease.ensureValid();
    } else if (key.thread().equals(Thread.currentThread())) {
      unlock();
    } else {
      lease.close(); // JTA can end a transaction on a thread of its own.
    }
  }

  private void unlock() {
    ALL.remove(key);
    if (lock.currentLease().filter(lease::equals).isPresent()) {
      lock.asJdkLock().unlock();
    } else {
      lease.ensureValid(); // The method's own unlock() found the loss, and cleared the view.
    }
  }
}
