package io.github.batonlock.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.benchmarks.WaitingClient.Hold;
import io.github.batonlock.benchmarks.WaitingClient.Pending;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Waiters that ask for one name in a loop, give up after 50 ms, and work for 2 ms if they win. */
final class ImpatientRace {
  /** Waiters that cancel are futures. The others are platform threads. */
  enum GivingUp {
    NEVER,
    BY_TIMEOUT,
    BY_INTERRUPT,
    BY_CANCELLATION
  }

  private static final Duration PATIENCE = Duration.ofMillis(50);
  private static final long WORK = MILLISECONDS.toNanos(2);

  private final String name = "overload-" + UUID.randomUUID();
  private final GivingUp way;
  private final List<Waiter> waiters = new ArrayList<>();
  private final CountDownLatch start = new CountDownLatch(1);
  private final CountDownLatch stillRacing;
  private final ExecutorService workers = Executors.newCachedThreadPool();
  private final AtomicInteger inside = new AtomicInteger();
  private final LongAdder sections = new LongAdder();
  private final LongAdder failures = new LongAdder();
  private volatile boolean overlapped;
  private volatile boolean over;

  private interface Waiter {
    void start();

    void giveUpIfWaitingSince(long time);
  }

  private ImpatientRace(GivingUp way, int waiters) {
    this.way = way;
    this.stillRacing = new CountDownLatch(waiters);
  }

  /** Returns the sections a second, counted after a lead-in of half the time. */
  static double run(List<WaitingClient> clients, int waiters, GivingUp way, Duration time)
      throws InterruptedException {
    ImpatientRace race = new ImpatientRace(way, waiters);
    for (int i = 0; i < waiters; i++) {
      race.add(clients.get(i % clients.size()));
    }
    race.start.countDown();
    race.goOnFor(time.dividedBy(2));
    long began = System.nanoTime();
    race.sections.reset();
    race.goOnFor(time);
    double perSecond = race.sections.sum() * 1e9 / (System.nanoTime() - began);
    race.end();
    return perSecond;
  }

  private void add(WaitingClient client) {
    Waiter waiter =
        way == GivingUp.BY_CANCELLATION ? new FutureWaiter(client) : new ThreadWaiter(client);
    waiters.add(waiter);
    waiter.start();
  }

  /** Meanwhile ends, within a millisecond, each wait that does not time out by itself. */
  private void goOnFor(Duration time) throws InterruptedException {
    if (way == GivingUp.NEVER || way == GivingUp.BY_TIMEOUT) {
      Thread.sleep(time.toMillis());
      return;
    }
    for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() < end; Thread.sleep(1)) {
      endWaitsSince(System.nanoTime() - PATIENCE.toNanos());
    }
  }

  private void endWaitsSince(long time) {
    waiters.forEach(waiter -> waiter.giveUpIfWaitingSince(time));
  }

  private void end() throws InterruptedException {
    long failed = failures.sum();
    over = true;
    do {
      endWaitsSince(System.nanoTime());
    } while (!stillRacing.await(100, MILLISECONDS));
    workers.shutdown();
    if (overlapped) {
      throw new IllegalStateException("Two holders of " + name);
    }
    if (failed > 0) {
      System.err.println(failed + " calls failed while waiters gave up " + way);
    }
  }

  private void work(Hold hold) {
    if (inside.incrementAndGet() != 1) {
      overlapped = true;
    }
    long end = System.nanoTime() + WORK;
    for (long left = WORK; left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
    inside.decrementAndGet();
    sections.increment();
    hold.release();
  }

  private final class ThreadWaiter extends Thread implements Waiter {
    private static final long NOT_WAITING = Long.MAX_VALUE;

    private final WaitingClient client;
    private final Object interrupts = new Object();
    private volatile long waitingSince = NOT_WAITING;

    ThreadWaiter(WaitingClient client) {
      this.client = client;
    }

    @Override
    public void giveUpIfWaitingSince(long time) {
      if (waitingSince <= time) {
        synchronized (interrupts) {
          if (waitingSince <= time) {
            waitingSince = NOT_WAITING;
            interrupt();
          }
        }
      }
    }

    @Override
    public void run() {
      while (!over) {
        Optional<Hold> hold = acquire();
        synchronized (interrupts) {
          waitingSince = NOT_WAITING;
          Thread.interrupted();
        }
        hold.ifPresent(ImpatientRace.this::work);
      }
      stillRacing.countDown();
    }

    private Optional<Hold> acquire() {
      try {
        start.await();
        waitingSince = System.nanoTime();
        return client.tryAcquire(
            name, way == GivingUp.BY_TIMEOUT ? PATIENCE : WaitingClient.FOR_EVER);
      } catch (InterruptedException gaveUp) {
        return Optional.empty();
      } catch (RuntimeException e) {
        failures.increment();
        return Optional.empty();
      }
    }
  }

  private final class FutureWaiter implements Waiter {
    private record Wait(Pending pending, long since) {}

    private final WaitingClient client;
    private volatile @Nullable Wait current;

    FutureWaiter(WaitingClient client) {
      this.client = client;
    }

    @Override
    public void start() {
      if (over) {
        current = null;
        stillRacing.countDown();
        return;
      }
      Pending pending = client.acquireAsync(name);
      current = new Wait(pending, System.nanoTime());
      var unused = pending.future().handle((result, failure) -> ended(pending, failure == null));
    }

    @Override
    public void giveUpIfWaitingSince(long time) {
      Wait wait = current;
      // Not from a stage of the future, which may run before the library has left its queue.
      if (wait != null && wait.since <= time && wait.pending.future().cancel(false)) {
        start();
      }
    }

    private boolean ended(Pending pending, boolean acquired) {
      if (pending.future().isCancelled()) {
        return false;
      }
      workers.execute(
          () -> {
            if (acquired) {
              work(pending.hold());
            } else {
              failures.increment();
            }
            start();
          });
      return acquired;
    }
  }
}
