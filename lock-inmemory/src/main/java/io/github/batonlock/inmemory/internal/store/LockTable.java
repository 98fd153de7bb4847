package io.github.batonlock.inmemory.internal.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.Ticker;
import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.Attempt;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every name that is held or awaited. It plays the part of the Redis server: stores share it, and
 * each operation on a name is atomic. {@link LockState} decides when a lock has lapsed; the cache's
 * expiry frees the memory.
 */
public final class LockTable {
  private final Ticker clock;
  private final long placeLife;
  private final AtomicLong tokens;
  private final Cache<String, LockState> states;

  /** The clock counts nanoseconds from zero. The first token is the one after {@code lastToken}. */
  public LockTable(Ticker clock, Duration placeLife, long lastToken) {
    this.clock = clock;
    this.placeLife = placeLife.toNanos();
    this.tokens = new AtomicLong(lastToken);
    this.states =
        Caffeine.newBuilder()
            .ticker(clock)
            .executor(Runnable::run) // The upkeep costs less than waking a pool thread for it.
            .expireAfter(new WhileNeeded())
            .build();
  }

  /**
   * Its tokens start at the time in microseconds, so that a restart does not take them back to 1.
   */
  public static LockTable onSystemClock() {
    long origin = System.nanoTime();
    return new LockTable(
        () -> System.nanoTime() - origin,
        WaitQueue.PLACE_LIFE,
        TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis()));
  }

  Attempt acquire(String name, String owner, Duration lease, int limit) {
    long nanos = lease.toNanos();
    return run(name, (state, now) -> state.acquire(owner, nanos, limit, now));
  }

  Attempt acquireOrQueue(String name, Waiter waiter, long stamp) {
    return run(name, (state, now) -> state.acquireOrQueue(waiter, stamp, now + placeLife, now));
  }

  Attempt takeOrLeave(String name, Waiter waiter) {
    return run(name, (state, now) -> state.takeOrLeave(waiter, now));
  }

  boolean passOn(String name, String owner) {
    return run(name, (state, now) -> state.passOn(owner, now));
  }

  boolean releaseAfter(String name, String owner, Duration time) {
    long nanos = time.toNanos();
    return run(name, (state, now) -> state.releaseAfter(owner, nanos, now));
  }

  boolean renew(String name, String owner, Duration lease) {
    long nanos = lease.toNanos();
    return run(name, (state, now) -> state.renew(owner, nanos, now));
  }

  boolean release(String name, String owner) {
    return run(name, (state, now) -> state.release(owner, now));
  }

  public Optional<Holder> holder(String name) {
    return run(name, LockState::holder);
  }

  /** The status has the name without the store's prefix. */
  LockStatus status(String prefix, String name) {
    return run(prefix + name, (state, now) -> state.status(name, now));
  }

  /** The names that may be held or awaited. */
  Stream<String> names() {
    return states.asMap().keySet().stream();
  }

  public Collection<String> owners(String name) {
    return run(name, (state, now) -> state.owners());
  }

  public boolean isHeldBy(String name, String owner) {
    return run(name, (state, now) -> state.isHeldBy(owner));
  }

  /** Drops a waiter's place, and leaves alone a grant that it may have. */
  public void leaveQueue(String name, String owner) {
    run(name, (state, now) -> state.leaveQueue(owner, now));
  }

  /** See {@link LockState#handOverIfRoom}. */
  public long handOverIfRoom(String name) {
    return run(name, LockState::handOverIfRoom);
  }

  /** The longest holder of each name, in the order of the names. */
  public Map<String, Holder> holders() {
    Map<String, Holder> holders = new TreeMap<>();
    for (String name : states.asMap().keySet()) {
      holder(name).ifPresent(holder -> holders.put(name, holder));
    }
    return Collections.unmodifiableMap(holders);
  }

  /** Whether any holder of any name has less than this time left. */
  public boolean anyLapsesWithin(Duration time) {
    return names()
        .anyMatch(name -> run(name, (state, now) -> state.nextLapse() - now < time.toNanos()));
  }

  /** How many names take up memory. */
  long size() {
    return states.estimatedSize();
  }

  private <T> T run(String name, Operation<T> operation) {
    Step<T> step = new Step<>(operation);
    states.asMap().compute(name, step);
    return Objects.requireNonNull(step.answer);
  }

  private interface Operation<T> {
    T apply(LockState state, long now);
  }

  private final class Step<T>
      implements BiFunction<String, @Nullable LockState, @Nullable LockState> {
    private final Operation<T> operation;
    private @Nullable T answer;

    Step(Operation<T> operation) {
      this.operation = operation;
    }

    @Override
    public @Nullable LockState apply(String name, @Nullable LockState found) {
      LockState state = found != null ? found : new LockState(tokens);
      long now = clock.read();
      state.dropLapsed(now);
      answer = operation.apply(state, now);
      return now < state.neededUntil() ? state : null;
    }
  }

  private static final class WhileNeeded implements Expiry<String, LockState> {
    @Override
    public long expireAfterCreate(String name, LockState state, long now) {
      return Math.max(0, state.neededUntil() - now);
    }

    @Override
    public long expireAfterUpdate(String name, LockState state, long now, long left) {
      return expireAfterCreate(name, state, now);
    }

    @Override
    public long expireAfterRead(String name, LockState state, long now, long left) {
      return left;
    }
  }
}
