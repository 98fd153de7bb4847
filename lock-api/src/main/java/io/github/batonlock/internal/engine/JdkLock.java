package io.github.batonlock.internal.engine;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LockGroup;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.ReentrantView;
import io.github.batonlock.internal.config.Limits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The reentrant, thread-bound view of a {@link DistributedLock}. */
public final class JdkLock implements Lock, ReentrantView {
  /** The holds of one {@link Locks}. Each is touched by its own thread alone, while it lives. */
  public static final class Holds {
    private final Map<Key, Hold> all = new ConcurrentHashMap<>();
    private final Engine engine;
    private final Function<Lease, Holding> holdingOf;
    private final Function<LockGroup, LeaseGroup> acquireAtOnce;

    public Holds(
        Engine engine,
        Function<Lease, Holding> holdingOf,
        Function<LockGroup, LeaseGroup> acquireAtOnce) {
      this.engine = engine;
      this.holdingOf = holdingOf;
      this.acquireAtOnce = acquireAtOnce;
    }
  }

  private static final String STILL_LOCKED_HINT =
      " This thread locked it earlier and has not unlocked it since, so this call is a re-entry. It"
          + " can take the lock again after unlock(). Call that in a finally block, also when the"
          + " lease is lost.";

  private record Key(String name, Thread thread) {}

  private record Identity(Holds holds, String name) {}

  private static final class Hold {
    final Lease lease;

    /** How often it has been locked through exclusive views, and through shared ones. */
    long writes;

    long reads;

    /**
     * Set when an inner {@code unlock()} found the lease lost. The hold stays in the map so that
     * the outer calls throw the loss too, and not {@link IllegalMonitorStateException}.
     */
    boolean cleared;

    Hold(Lease lease) {
      this.lease = lease;
    }

    long count(Terms view) {
      return view.isShared() ? reads : writes;
    }

    void add(Terms view, int change) {
      if (view.isShared()) {
        reads += change;
      } else {
        writes += change;
      }
    }
  }

  private final DistributedLock lock;
  private final Terms terms;
  private final Holds holds;

  public JdkLock(DistributedLock lock, Terms terms, Holds holds) {
    this.lock = lock;
    this.terms = terms;
    this.holds = holds;
  }

  public Optional<Lease> currentLease() {
    return currentHold().map(hold -> hold.lease);
  }

  @Override
  public void lock() {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          lockInterruptibly();
          return;
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    if (!reenterInterruptibly()) {
      hold(Optional.of(lock.acquire()));
    }
  }

  @Override
  public boolean tryLock() {
    return reenter() || hold(lock.tryAcquire());
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    return reenterInterruptibly() || hold(lock.tryAcquire(Duration.ofNanos(unit.toNanos(time))));
  }

  @Override
  public void unlock() {
    Lease ended = countDown();
    if (ended != null && !ended.release()) {
      ended.ensureValid();
    }
  }

  @Override
  public boolean unlockWithoutRelease() {
    return countDown() != null;
  }

  @Override
  public void releaseAll(List<Lease> leases) {
    holds.engine.releaseAll(leases.stream().map(holds.holdingOf).toList());
  }

  @Override
  public CompletableFuture<Void> discardAll(List<Lease> leases) {
    return holds.engine.discardAllAsync(leases.stream().map(holds.holdingOf).toList());
  }

  /** Returns the lease if it is to be released, because this was the last unlock or it is lost. */
  private @Nullable Lease countDown() {
    Hold hold = holds.all.get(key());
    if (hold == null || hold.count(terms) == 0) {
      String side = hold == null ? "" : terms.isShared() ? " for reading" : " for writing";
      throw new IllegalMonitorStateException(
          "This thread does not hold '" + lock.name() + "'" + side + ".");
    }
    hold.add(terms, -1);
    if (hold.reads + hold.writes == 0) {
      holds.all.remove(key());
    } else if (hold.lease.isValid()) {
      return null;
    }
    hold.cleared = true;
    return hold.lease;
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("A distributed lock has no conditions.");
  }

  @Override
  public Object identity() {
    return new Identity(holds, lock.name());
  }

  @Override
  public void checkReentry(Lease held) {
    checkReentry(holds.holdingOf.apply(held).terms.limit());
  }

  @Override
  public void checkReentry(int heldLimit) {
    if (terms.limit() < heldLimit) {
      throw new IllegalStateException(
          String.format(
              "'%s' is held as %s, and cannot be entered again as %s. There is no upgrade, because"
                  + " two holders would wait for each other. Take the stricter lock first.",
              lock.name(), describe(heldLimit), describe(terms.limit())));
    }
  }

  @Override
  public int limit() {
    return terms.limit();
  }

  @Override
  public LeaseGroup acquireAtOnce(LockGroup group) {
    return holds.acquireAtOnce.apply(group);
  }

  @Override
  public void adopt(Lease lease) {
    Key key = key();
    Hold hold = new Hold(lease);
    hold.add(terms, 1);
    holds.all.put(key, hold);
    holds.engine.bindToThread(holds.holdingOf.apply(lease), () -> holds.all.remove(key));
  }

  /** Views are equal if each can unlock what the other has locked. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JdkLock view
        && view.identity().equals(identity())
        && view.terms.isShared() == terms.isShared();
  }

  @Override
  public int hashCode() {
    return lock.name().hashCode();
  }

  private static String describe(int limit) {
    return switch (limit) {
      case 1 -> "exclusive";
      case Limits.ANY_NUMBER -> "shared";
      default -> "shared by " + limit;
    };
  }

  private boolean reenterInterruptibly() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted before acquiring '" + lock.name() + "'.");
    }
    return reenter();
  }

  private boolean reenter() {
    Hold hold = currentHold().orElse(null);
    if (hold == null) {
      return false;
    }
    if (!hold.lease.isValid()) {
      throw holds.holdingOf.apply(hold.lease).loss(STILL_LOCKED_HINT);
    }
    checkReentry(hold.lease);
    hold.add(terms, 1);
    return true;
  }

  private boolean hold(Optional<Lease> lease) {
    lease.ifPresent(this::adopt);
    return lease.isPresent();
  }

  private Optional<Hold> currentHold() {
    return Optional.ofNullable(holds.all.get(key())).filter(hold -> !hold.cleared);
  }

  private Key key() {
    return new Key(lock.name(), Thread.currentThread());
  }
}
