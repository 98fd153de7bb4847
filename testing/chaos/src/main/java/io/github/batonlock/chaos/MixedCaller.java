package io.github.batonlock.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockGroup;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Asks for single locks and groups, in every way that a caller can wait and give up. */
final class MixedCaller implements Caller {
  /** The wait of a call that something else ends. */
  private static final Duration FOR_EVER = Duration.ofDays(1);

  private enum Way {
    ONE_TRY,
    THREAD,
    INTERRUPTED_THREAD,
    FUTURE,
    CANCELLED_FUTURE;

    boolean isAsync() {
      return this == FUTURE || this == CANCELLED_FUTURE;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  private interface Wait<T> {
    Optional<T> upTo(Duration wait) throws InterruptedException;
  }

  /** The calls that a lock and a group have in common. */
  private record Calls<T>(
      Supplier<Optional<T>> once,
      Wait<T> blocking,
      Function<Duration, CompletableFuture<T>> async) {}

  private final Locks locks;
  private final Journal journal;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Stopwatch stopwatch;

  MixedCaller(Locks locks, Journal journal, String process) {
    this.locks = locks;
    this.journal = journal;
    this.stopwatch = new Stopwatch(timer, call -> journal.record("late", process, call));
  }

  @Override
  public List<Name> names() {
    return List.of(Name.values());
  }

  @Override
  public Optional<Turn> ask(Name name, Random random) {
    List<Way> ways = List.of(Way.values());
    Way way = ways.get(random.nextInt(ways.size()));
    long millis = way == Way.ONE_TRY ? 0 : name.someWaitMillis(random);
    boolean group = name.use == Name.Use.GROUPED;
    Optional<Turn> turn;
    try (var unused = stopwatch.start(way + " on " + name, millis, group ? 2 : 1)) {
      turn =
          group
              ? askForGroup(List.of(name, partnerOf(name, random)), way, millis)
              : askForOne(name, name.someLimit(random), way, millis);
    }
    if (turn.isEmpty()) {
      journal.record("gave-up", group ? "group" : way);
    }
    return turn;
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  private Optional<Turn> askForOne(Name name, int limit, Way way, long millis) {
    DistributedLock lock = lock(name).sharedBy(limit);
    return call(
            new Calls<Lease>(lock::tryAcquire, lock::tryAcquire, lock::acquireAsync), way, millis)
        .map(
            lease ->
                turn(
                    way.toString(),
                    List.of(new Part(name, limit, lease)),
                    way.isAsync() ? () -> lease.releaseAsync().join() : lease::release));
  }

  private Optional<Turn> askForGroup(List<Name> names, Way way, long millis) {
    LockGroup group = LockGroup.of(names.stream().map(this::lock).toList());
    return call(
            new Calls<LeaseGroup>(group::tryAcquire, group::tryAcquire, group::acquireAsync),
            way,
            millis)
        .map(
            leases ->
                turn(
                    "group",
                    names.stream().map(n -> new Part(n, 1, leases.lease(n.toString()))).toList(),
                    way.isAsync() ? () -> leases.releaseAsync().join() : leases::release));
  }

  private Turn turn(String way, List<Part> parts, BooleanSupplier release) {
    return new Turn(
        way,
        parts,
        () -> {
          try (var unused = stopwatch.start("release on " + parts.get(0).name(), 0, parts.size())) {
            return release.getAsBoolean();
          }
        });
  }

  /** No fault of a run is a reason for a failure that ends a wait at once, so that is thrown. */
  private <T> Optional<T> call(Calls<T> calls, Way way, long millis) {
    try {
      return switch (way) {
        case ONE_TRY -> calls.once.get();
        case THREAD -> calls.blocking.upTo(Duration.ofMillis(millis));
        case INTERRUPTED_THREAD -> interruptAfter(millis, calls.blocking);
        case FUTURE -> join(calls.async.apply(Duration.ofMillis(millis)));
        case CANCELLED_FUTURE -> cancelAfter(millis, calls.async.apply(FOR_EVER));
      };
    } catch (InterruptedException
        | CancellationException
        | LockTimeoutException
        | StoreUnavailableException
        | LeaseLostException noTurn) {
      return Optional.empty();
    }
  }

  private <T> Optional<T> interruptAfter(long millis, Wait<T> wait) throws InterruptedException {
    Thread caller = Thread.currentThread();
    AtomicBoolean waiting = new AtomicBoolean(true);
    Runnable interrupt =
        () -> {
          synchronized (waiting) {
            if (waiting.get()) {
              caller.interrupt();
            }
          }
        };
    var unused = timer.schedule(interrupt, millis, MILLISECONDS);
    try {
      return wait.upTo(FOR_EVER);
    } finally {
      synchronized (waiting) {
        waiting.set(false);
      }
      Thread.interrupted(); // It may have come just after the grant.
    }
  }

  private <T> Optional<T> cancelAfter(long millis, CompletableFuture<T> future) {
    var unused = timer.schedule(() -> future.cancel(false), millis, MILLISECONDS);
    return join(future);
  }

  private static <T> Optional<T> join(CompletableFuture<T> future) {
    try {
      return Optional.of(future.join());
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static Name partnerOf(Name name, Random random) {
    List<Name> others = new ArrayList<>(Name.withUse(Name.Use.GROUPED));
    others.remove(name);
    return others.get(random.nextInt(others.size()));
  }

  private DistributedLock lock(Name name) {
    return locks.lock(name.toString()).withLease(name.lease());
  }
}
