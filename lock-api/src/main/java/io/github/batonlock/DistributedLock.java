package io.github.batonlock;

import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.engine.Engine;
import io.github.batonlock.internal.engine.JdkLock;
import io.github.batonlock.internal.engine.Terms;
import io.github.batonlock.spi.Inspection;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.Lock;

/**
 * A named lock and the terms on which to hold it. Immutable, thread-safe and free to create.
 *
 * <p>Busy is an empty {@code Optional}, {@code false} or {@link LockTimeoutException}. A store that
 * failed is always {@link LockStoreException}, and a lease that ended early {@link
 * LeaseLostException}. Once its {@link Locks} is closed, new calls and running waits throw {@link
 * IllegalStateException}.
 */
public final class DistributedLock {
  private final Engine engine;
  private final JdkLock.Holds holds;
  private final String name;
  private final Terms terms;

  DistributedLock(Engine engine, JdkLock.Holds holds, String name, Terms terms) {
    this.engine = engine;
    this.holds = holds;
    this.name = name;
    this.terms = terms;
  }

  /** The lock's name. */
  public String name() {
    return name;
  }

  /**
   * The same lock with another lease, from 50 ms to 365 days. The lease is how long the lock
   * outlives a holder that crashes; a live holder renews it every third of that time.
   */
  public DistributedLock withLease(Duration lease) {
    return with(terms.withLease(lease));
  }

  /**
   * The same lock, kept taken for at least this long (up to 365 days) from the grant, even if the
   * holder releases it, throws or crashes. It stops a quick job from running again on a node whose
   * clock is behind.
   */
  public DistributedLock holdAtLeast(Duration time) {
    return with(terms.withAtLeast(time));
  }

  /**
   * The same lock, given up this long (50 ms to 365 days) after the grant, however alive its holder
   * is. The lease is then lost, and the work is not stopped unless it listens or is interrupted.
   */
  public DistributedLock holdAtMost(Duration time) {
    return with(terms.withAtMost(time));
  }

  /** The same lock, interrupting the acquiring thread if the lease is lost before its release. */
  public DistributedLock interruptOnLoss() {
    return with(terms.withInterrupt());
  }

  /** Takes the lock if it is free, in one request. It works on an interrupted thread too. */
  public Optional<Lease> tryAcquire() {
    boolean interrupted = Thread.interrupted();
    try {
      return engine.acquire(name, terms, 0).map(Lease::new);
    } catch (InterruptedException e) {
      interrupted = true;
      throw Engine.asStoreFailure(Objects.requireNonNullElse(e.getCause(), e));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Waits for the lock; zero or less means one try. Returns within the wait plus one store timeout.
   * It keeps trying through an outage, and throws {@link LockStoreException} if the store was still
   * failing at the end, or at once if trying again cannot help.
   */
  public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    long nanos = Limits.waitNanos(wait);
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted before acquiring '" + name + "'.");
    }
    return engine.acquire(name, terms, nanos).map(Lease::new);
  }

  /** Like {@link #tryAcquire(Duration)}, but throws {@link LockTimeoutException} if busy. */
  public Lease acquire(Duration wait) throws InterruptedException {
    return tryAcquire(wait).orElseThrow(() -> timeout(wait));
  }

  /** Waits for the lock for as long as it takes, through outages too. */
  public Lease acquire() throws InterruptedException {
    return acquire(Limits.LONGEST_WAIT);
  }

  /**
   * Runs the task under the lock and returns true, or returns false at once if the lock is busy.
   * Throws {@link LeaseLostException}, after the task, if the lease did not last through it.
   */
  public <E extends Exception> boolean runIfFree(LockedTask<E> task) throws E {
    Objects.requireNonNull(task, "task");
    Optional<Lease> acquired = tryAcquire();
    if (acquired.isEmpty()) {
      return false;
    }
    try (Lease lease = acquired.get()) {
      task.run(lease);
    }
    return true;
  }

  /**
   * Who holds the lock, in one request. The answer is for people: it can be out of date as it
   * arrives. Throws {@link UnsupportedOperationException} if the store has no {@link Inspection}.
   */
  public Optional<Holder> holder() {
    return engine.holder(name);
  }

  /**
   * Frees the lock if that holder still has it, and returns whether it did. A holder that is alive
   * works on until its next renewal, alongside the next one.
   */
  public boolean forceRelease(Holder holder) {
    return engine.forceRelease(name, holder.owner());
  }

  /**
   * A reentrant view that is bound to the thread. All views of one name from one {@link Locks}
   * share a thread's hold count, and the terms of the outermost {@code lock()} apply. After a loss,
   * re-entry throws {@link LeaseLostException}; {@code unlock()} clears the hold and throws it too.
   * It has no conditions.
   */
  public Lock asJdkLock() {
    return new JdkLock(this, holds);
  }

  /** The lease, valid or lost, that this thread holds through {@link #asJdkLock}. */
  public Optional<Lease> currentLease() {
    return new JdkLock(this, holds).currentLease();
  }

  @Override
  public String toString() {
    return "Lock '" + name + "'";
  }

  private DistributedLock with(Terms changed) {
    return new DistributedLock(engine, holds, name, changed);
  }

  private LockTimeoutException timeout(Duration wait) {
    String hint = engine.isHeldByThisThread(name) ? " " + Engine.SELF_WAIT_HINT : "";
    long millis = Limits.waitNanos(wait) / 1_000_000;
    return new LockTimeoutException(this + " was still busy after " + millis + " ms." + hint);
  }
}
