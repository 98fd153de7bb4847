package io.github.batonlock.spring.internal;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.internal.ReentrantView;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One thread's hold on one name. Each nested {@code @Locked} call is one use of it, and so is each
 * transaction that such a call ran in. The lock is released when the last use ends.
 *
 * <p>The hold locks {@link DistributedLock#asJdkLock} only once, and counts the uses itself. The
 * JDK view's own count will not do, because the view forgets a lost lease at the first unlock. A
 * second call could then take a new lease in the middle of the work that began under the old one.
 */
final class ThreadHold {
  private record Key(Object identity, Thread thread) {
    Key(DistributedLock lock) {
      this(ReentrantView.of(lock).identity(), Thread.currentThread());
    }
  }

  private static final Map<Key, ThreadHold> ALL = new ConcurrentHashMap<>();

  private final Key key;
  private final DistributedLock lock;
  private final Lease lease;
  private final AtomicInteger uses = new AtomicInteger(1);

  private ThreadHold(DistributedLock lock) {
    this.key = new Key(lock);
    this.lock = lock;
    this.lease = lock.currentLease().orElseThrow();
  }

  /** Adds a use if this thread holds the name, here or through a JDK view. Otherwise gives null. */
  static @Nullable ThreadHold reenter(DistributedLock lock) {
    ThreadHold held = ALL.get(new Key(lock));
    if (held != null && held.uses.getAndUpdate(uses -> uses > 0 ? uses + 1 : 0) > 0) {
      return held;
    }
    // Its last use ended on another thread, which cannot unlock the JDK view.
    if (held != null && held.unlock()) {
      held.lease.release();
    }
    return lock.currentLease().isPresent() && lock.asJdkLock().tryLock() ? register(lock) : null;
  }

  /** The first use of a lease that this thread has just taken. */
  static ThreadHold adopt(DistributedLock lock, Lease lease) {
    ReentrantView.of(lock).adopt(lease);
    return register(lock);
  }

  private static ThreadHold register(DistributedLock lock) {
    ThreadHold hold = new ThreadHold(lock);
    ALL.put(hold.key, hold);
    return hold;
  }

  Lease lease() {
    return lease;
  }

  ReentrantView view() {
    return ReentrantView.of(lock);
  }

  void retain() {
    uses.incrementAndGet();
  }

  /** Returns whether the caller has to release the lease. */
  boolean endUse() {
    // JTA can end a transaction on a thread of its own.
    return uses.decrementAndGet() == 0
        && (!key.thread().equals(Thread.currentThread()) || unlock());
  }

  private boolean unlock() {
    ALL.remove(key);
    // The view is clear if the method called unlock() itself, and that found the lease lost.
    return lock.currentLease().filter(lease::equals).isPresent() && view().unlockWithoutRelease();
  }
}
