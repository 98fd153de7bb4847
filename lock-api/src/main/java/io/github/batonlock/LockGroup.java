package io.github.batonlock;

import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.engine.AsyncCall;
import io.github.batonlock.internal.engine.Engine;
import io.github.batonlock.internal.engine.Group;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Several locks that are taken together or not at all. Immutable and thread-safe. Its calls have
 * the outcomes of those on {@link DistributedLock}, and each lock keeps its own terms.
 *
 * <p>A group takes its locks one by one, in the order of {@link String#compareTo} on their names,
 * so groups cannot deadlock each other. It keeps those that it has while it waits for the next. One
 * wait covers them all, but the store's timeout counts for each name.
 *
 * <p>If a call ends without the whole group, it frees those that it took, whatever their {@code
 * holdAtLeast}. If one is lost before the last is taken, it frees the rest and starts again. After
 * the wait it does that only once, and then throws {@link LeaseLostException}.
 */
public final class LockGroup {
  private static final int MAX_NAMES = 1000;

  private final Engine engine;
  private final SortedMap<String, DistributedLock> locks;
  private final List<Group.Member> members;

  private LockGroup(Engine engine, SortedMap<String, DistributedLock> locks) {
    this.engine = engine;
    this.locks = locks;
    this.members =
        locks.values().stream().map(lock -> new Group.Member(lock.name(), lock.terms())).toList();
  }

  /** See {@link #of(Collection)}. */
  public static LockGroup of(DistributedLock... locks) {
    return of(Arrays.asList(locks));
  }

  /**
   * A group of 1 to 1,000 names. Does no I/O. A lock that is given twice counts once.
   *
   * @throws IllegalArgumentException if there are too few or too many, if they come from several
   *     {@link Locks}, or if one name comes with different terms
   */
  public static LockGroup of(Collection<DistributedLock> locks) {
    SortedMap<String, DistributedLock> byName = new TreeMap<>();
    Engine engine = null;
    for (DistributedLock lock : locks) {
      Objects.requireNonNull(lock, "A group's lock must not be null.");
      if (engine != null && !engine.equals(lock.engine())) {
        throw new IllegalArgumentException(
            lock + " is from another Locks than those before it. A group's locks come from one.");
      }
      engine = lock.engine();
      DistributedLock same = byName.putIfAbsent(lock.name(), lock);
      if (same != null && !same.terms().equals(lock.terms())) {
        throw new IllegalArgumentException(
            lock + " is in the group twice, with different terms. Give it once.");
      }
      if (byName.size() > MAX_NAMES) {
        throw new IllegalArgumentException(
            "A group has at most 1,000 names. Take one lock that covers them, or work in batches.");
      }
    }
    if (engine == null) {
      throw new IllegalArgumentException("A group must not be empty: it would guard nothing.");
    }
    return new LockGroup(engine, byName);
  }

  /**
   * Takes the locks if all are free, in one request each. It works on an interrupted thread too.
   */
  public Optional<LeaseGroup> tryAcquire() {
    return leases(engine.tryAcquireAll(members));
  }

  /** Waits for all the locks, like {@link DistributedLock#tryAcquire(Duration)}. */
  public Optional<LeaseGroup> tryAcquire(Duration wait) throws InterruptedException {
    return leases(await(wait));
  }

  /** Like {@link #tryAcquire(Duration)}, but throws {@link LockTimeoutException} if one is busy. */
  public LeaseGroup acquire(Duration wait) throws InterruptedException {
    return orTimeout(await(wait), wait);
  }

  /**
   * Like {@link #acquire}, without blocking. Cancelling the future frees the locks taken so far. If
   * {@code cancel} returns false, the leases came first and have to be released.
   */
  public CompletableFuture<LeaseGroup> acquireAsync(Duration wait) {
    CompletableFuture<LeaseGroup> future = new CompletableFuture<>();
    return waitAsync(wait, future, future::complete);
  }

  /** Like {@link DistributedLock#callAsync}, for work under all the locks. */
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Duration wait, Function<LeaseGroup, ? extends CompletionStage<T>> work) {
    CompletableFuture<T> future = new CompletableFuture<>();
    AsyncCall<LeaseGroup, T> call =
        new AsyncCall<>(work, future, LeaseGroup::releaseAsync, LeaseGroup::ensureValid);
    return waitAsync(wait, future, call::start);
  }

  @Override
  public String toString() {
    return "Locks " + locks.keySet();
  }

  LeaseGroup acquireAtOnce() {
    return orTimeout(engine.tryAcquireAll(members), Duration.ZERO);
  }

  private Group.Outcome await(Duration wait) throws InterruptedException {
    long nanos = Limits.waitNanos(wait);
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted before acquiring '" + locks.firstKey() + "'.");
    }
    return engine.acquireAll(members, nanos);
  }

  private <T extends @Nullable Object> CompletableFuture<T> waitAsync(
      Duration wait, CompletableFuture<T> future, Predicate<LeaseGroup> deliver) {
    locks.values().forEach(DistributedLock::checkNeedsNoThread);
    engine.acquireAllAsync(
        members, Limits.waitNanos(wait), future, got -> deliver.test(orTimeout(got, wait)));
    return future;
  }

  private Optional<LeaseGroup> leases(Group.Outcome outcome) {
    return outcome.busyName() == null
        ? Optional.of(new LeaseGroup(engine, outcome.holdings()))
        : Optional.empty();
  }

  private LeaseGroup orTimeout(Group.Outcome outcome, Duration wait) {
    return leases(outcome)
        .orElseThrow(
            () ->
                Objects.requireNonNull(locks.get(outcome.busyName()))
                    .timeout(wait, outcome.holder()));
  }
}
