package io.github.batonlock;

import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.engine.Answer;
import io.github.batonlock.internal.engine.AsyncCall;
import io.github.batonlock.internal.engine.Engine;
import io.github.batonlock.internal.engine.Holding;
import io.github.batonlock.internal.engine.JdkLock;
import io.github.batonlock.internal.engine.Terms;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A named lock and the terms on which to hold it. Immutable, thread-safe and free to create.
 *
 * <p>Busy is an empty {@code Optional}, {@code false} or {@link LockTimeoutException}. A store that
 * failed is always {@link LockStoreException}, and a lease that ended early {@link
 * LeaseLostException}. Once its {@link Locks} is closed, new calls and running waits throw {@link
 * IllegalStateException}. So does a call that would be the 250,001st to wait on one {@code Locks}.
 *
 * <p>The asynchronous calls never block, hold no thread while they wait, and fail their future
 * where the others throw. The future is completed on a thread of Baton's where its stages may
 * block, up to 1,024 of them at once. If it is cancelled or completed from outside, as by {@code
 * orTimeout}, the wait ends and no lock stays held for it. They have no thread for {@link
 * #interruptOnLoss} to interrupt, and with that term they throw {@link IllegalStateException} at
 * once.
 */
public final class DistributedLock {
  private final Engine engine;
  private final JdkLock.Holds holds;
  private final String name;
  private final Terms terms;

  private record Views(Lock readLock, Lock writeLock) implements ReadWriteLock {}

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
    return with(terms.withInterrupt(true));
  }

  /**
   * The same lock, held together with any number of others that share it, and never with an
   * exclusive holder. This is the read side of a read-write lock. See {@link #sharedBy}.
   */
  public DistributedLock shared() {
    return sharedBy(Limits.ANY_NUMBER);
  }

  /**
   * The same lock, with at most this many holders at once: a semaphore. One is exclusive, as a lock
   * is by default. If holders give different limits, the lowest counts while its holder is there.
   * Each holder has a lease and a token of its own.
   *
   * <p>Taking a shared lock throws {@link UnsupportedOperationException} if the store has no {@link
   * Sharing}.
   *
   * @throws IllegalArgumentException if the number is below 1
   */
  public DistributedLock sharedBy(int holders) {
    return with(terms.withLimit(holders));
  }

  /** Takes the lock if it is free, in one request. It works on an interrupted thread too. */
  public Optional<Lease> tryAcquire() {
    return engine.tryAcquire(name, terms).map(this::lease);
  }

  /**
   * Waits for the lock; zero or less means one try. Returns within the wait plus one store timeout.
   * It keeps trying through an outage, and throws {@link LockStoreException} if the store was still
   * failing at the end, or at once if trying again cannot help.
   */
  public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    return leaseIn(await(wait));
  }

  /** Like {@link #tryAcquire(Duration)}, but throws {@link LockTimeoutException} if busy. */
  public Lease acquire(Duration wait) throws InterruptedException {
    return orTimeout(await(wait), wait);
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
   * Like {@link #runIfFree}, for work with a result. It is empty only if the lock is busy: if the
   * work returns null, this throws {@link NullPointerException} after the release.
   */
  public <T, E extends Exception> Optional<T> callIfFree(LockedCall<T, E> work) throws E {
    Objects.requireNonNull(work, "work");
    Optional<Lease> acquired = tryAcquire();
    if (acquired.isEmpty()) {
      return Optional.empty();
    }
    try (Lease lease = acquired.get()) {
      return Optional.of(
          Objects.requireNonNull(
              work.call(lease),
              "The work returned null, which would read as a busy lock. Use runIfFree instead."));
    }
  }

  /**
   * Waits like {@link #acquire(Duration)}, and runs the task under the lock. Throws {@link
   * LeaseLostException}, after the task, if the lease did not last through it.
   */
  public <E extends Exception> void runWhenFree(Duration wait, LockedTask<E> task)
      throws E, InterruptedException {
    Objects.requireNonNull(task, "task");
    try (Lease lease = acquire(wait)) {
      task.run(lease);
    }
  }

  /** Like {@link #runWhenFree}, for work with a result, which may be null. */
  public <T extends @Nullable Object, E extends Exception> T callWhenFree(
      Duration wait, LockedCall<T, E> work) throws E, InterruptedException {
    Objects.requireNonNull(work, "work");
    try (Lease lease = acquire(wait)) {
      return work.call(lease);
    }
  }

  /**
   * Like {@link #tryAcquire(Duration)}, without blocking. If {@code cancel} returns false, the
   * lease came first and has to be released.
   */
  public CompletableFuture<Optional<Lease>> tryAcquireAsync(Duration wait) {
    CompletableFuture<Optional<Lease>> future = new CompletableFuture<>();
    return waitAsync(wait, future, answer -> future.complete(leaseIn(answer)));
  }

  /** Like {@link #tryAcquireAsync}, but fails with {@link LockTimeoutException} if busy. */
  public CompletableFuture<Lease> acquireAsync(Duration wait) {
    CompletableFuture<Lease> future = new CompletableFuture<>();
    return waitAsync(wait, future, answer -> future.complete(orTimeout(answer, wait)));
  }

  /**
   * Waits like {@link #acquireAsync}, starts the work, and releases the lock when the work's stage
   * completes. The future then has the work's result or failure, or a {@link LeaseLostException} if
   * the lease did not last. Cancelling it ends the wait, but work that has started keeps its lock.
   */
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Duration wait, Function<Lease, ? extends CompletionStage<T>> work) {
    CompletableFuture<T> future = new CompletableFuture<>();
    AsyncCall<Lease, T> call =
        new AsyncCall<>(work, future, Lease::releaseAsync, Lease::ensureValid);
    return waitAsync(wait, future, answer -> call.start(orTimeout(answer, wait)));
  }

  /**
   * Stands for election, and returns at once. Whenever this node has the lock, the task runs on a
   * daemon thread of its own, which is interrupted if the lease is lost. When the task returns or
   * throws, the lock is released, and the node stands again a second later. One election never runs
   * two tasks at once. It goes on through outages, and logs what the task throws.
   *
   * <p>The lock's terms apply to each term of office, so {@link #sharedBy} gives that many leaders.
   * The builder's default {@code holdAtMost} does not apply.
   */
  public Election lead(LockedTask<?> task) {
    Objects.requireNonNull(task, "task");
    return new Election(engine.lead(name, terms, holding -> task.run(lease(holding))));
  }

  /**
   * Who holds the lock, in one request. The answer is for people: it can be out of date as it
   * arrives. If the name is shared, it is one of the holders. Throws {@link
   * UnsupportedOperationException} if the store has no {@link Inspection}.
   */
  public Optional<Holder> holder() {
    return engine.holder(name);
  }

  /**
   * All holders of the lock, and the length of its queue. Like {@link #holder}, it is for people.
   * Throws {@link UnsupportedOperationException} if the store has no {@link Listing}.
   */
  public LockStatus status() {
    return engine.status(name);
  }

  /**
   * Frees the lock if that holder still has it, and returns whether it did. A holder that is alive
   * works on until its next renewal, alongside the next one. Others that share the name keep it.
   */
  public boolean forceRelease(Holder holder) {
    return engine.forceRelease(name, holder.owner());
  }

  /**
   * A reentrant view that is bound to the thread. All views of one name from one {@link Locks}
   * share a thread's hold count, and the terms of the outermost {@code lock()} apply. After a loss,
   * re-entry throws {@link LeaseLostException}; {@code unlock()} clears the hold and throws it too.
   * If a thread ends without unlocking, the lock is given up at its next renewal, with a warning.
   * It has no conditions.
   *
   * <p>Re-entry with a lower {@linkplain #sharedBy limit} than the thread's lease has throws {@link
   * IllegalStateException}.
   */
  public Lock asJdkLock() {
    return jdkView();
  }

  /**
   * Two views like {@link #asJdkLock}. The write lock is exclusive. The read lock is {@link
   * #shared}, or has this lock's limit if that is above 1.
   *
   * <p>There is no upgrade: a reader that asks for the write lock gets {@link
   * IllegalStateException}. A writer may read, and keeps its exclusive lease until both are
   * unlocked.
   */
  public ReadWriteLock asJdkReadWriteLock() {
    return new Views((terms.isShared() ? this : shared()).asJdkLock(), sharedBy(1).asJdkLock());
  }

  /** The lease, valid or lost, shared or not, that this thread holds through any JDK view. */
  public Optional<Lease> currentLease() {
    return jdkView().currentLease();
  }

  @Override
  public String toString() {
    return "Lock '" + name + "'";
  }

  Engine engine() {
    return engine;
  }

  Terms terms() {
    return terms;
  }

  void checkNeedsNoThread() {
    if (terms.interruptOnLoss()) {
      throw new IllegalStateException(
          "An asynchronous call has no thread for interruptOnLoss to interrupt. Use Lease.onLost.");
    }
  }

  LockTimeoutException timeout(Duration wait, @Nullable String holder) {
    long millis = Limits.waitNanos(wait) / 1_000_000;
    return new LockTimeoutException(
        name,
        this
            + " was still busy after "
            + millis
            + " ms."
            + Answer.describe(holder)
            + engine.selfWaitHint(name, terms));
  }

  private DistributedLock with(Terms changed) {
    return new DistributedLock(engine, holds, name, changed);
  }

  private Lease lease(Holding holding) {
    return new Lease(engine, holding);
  }

  private JdkLock jdkView() {
    return new JdkLock(this, terms, holds);
  }

  private <T extends @Nullable Object> CompletableFuture<T> waitAsync(
      Duration wait, CompletableFuture<T> future, Predicate<Answer> deliver) {
    checkNeedsNoThread();
    engine.acquireAsync(name, terms, Limits.waitNanos(wait), future, deliver);
    return future;
  }

  private Answer await(Duration wait) throws InterruptedException {
    long nanos = Limits.waitNanos(wait);
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted before acquiring '" + name + "'.");
    }
    return engine.acquire(name, terms, nanos);
  }

  private Optional<Lease> leaseIn(Answer answer) {
    return Optional.ofNullable(answer.holding()).map(this::lease);
  }

  private Lease orTimeout(Answer answer, Duration wait) {
    return leaseIn(answer).orElseThrow(() -> timeout(wait, answer.holder()));
  }
}
