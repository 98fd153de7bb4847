package io.github.batonlock.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.batonlock.benchmarks.WaitingClient.Hold;
import io.github.batonlock.benchmarks.WaitingClient.Pending;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Threads that wait for one name in a loop, give up after 50 ms, and work for 2 ms if they win. */
final class ImpatientRace {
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
  private final List<Runner> runners = new ArrayList<>();
  private final CountDownLatch start = new CountDownLatch(1);
  private final AtomicInteger inside = new AtomicInteger();
  private final LongAdder sections = new LongAdder();
  private final LongAdder failures = new LongAdder();
  private volatile boolean overlapped;
  private volatile boolean over;

  private ImpatientRace(GivingUp way) {
    this.way = way;
  }

  /** Returns the sections a second, counted after a lead-in of half the time. */
  static double run(List<WaitingClient> clients, int waiters, GivingUp way, Duration time)
      throws InterruptedException {
    ImpatientRace race = new ImpatientRace(way);
    for (int i = 0; i < waiters; i++) {
      race.runners.add(race.new Runner(clients.get(i % clients.size())));
      race.runners.get(i).start();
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

  /** Meanwhile interrupts, within a millisecond, each wait that is to end that way. */
  private void goOnFor(Duration time) throws InterruptedException {
    if (way != GivingUp.BY_INTERRUPT) {
      Thread.sleep(time.toMillis());
      return;
    }
    for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() < end; Thread.sleep(1)) {
      long cutOff = System.nanoTime() - PATIENCE.toNanos();
      runners.forEach(runner -> runner.interruptIfWaitingSince(cutOff));
    }
  }

  private void end() throws InterruptedException {
    long failed = failures.sum();
    over = true;
    runners.forEach(runner -> runner.interruptIfWaitingSince(System.nanoTime()));
    for (Runner runner : runners) {
      runner.join();
    }
    if (overlapped) {
      throw new IllegalStateException("Two holders of " + name);
    }
    if (failed > 0) {
      System.err.println(failed + " calls failed while waiters gave up " + way);
    }
  }

  private final class Runner extends Thread {
    private static final long NOT_WAITING = Long.MAX_VALUE;

    private final WaitingClient client;
    private final Object interrupts = new Object();
    private volatile long waitingSince = NOT_WAITING;

    Runner(WaitingClient client) {
      this.client = client;
    }

    void interruptIfWaitingSince(long time) {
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
      while (true) {
        waitingSince = System.nanoTime();
        if (over) {
          return;
        }
        Optional<Hold> hold = Optional.empty();
        try {
          start.await();
          hold = acquire();
        } catch (InterruptedException gaveUp) {
          // It comes back at once.
        } catch (ExecutionException | RuntimeException e) {
          failures.increment();
        }
        synchronized (interrupts) {
          waitingSince = NOT_WAITING;
          Thread.interrupted();
        }
        hold.ifPresent(this::work);
      }
    }

    private Optional<Hold> acquire() throws InterruptedException, ExecutionException {
      return switch (way) {
        case NEVER, BY_INTERRUPT -> client.tryAcquire(name, WaitingClient.FOR_EVER);
        case BY_TIMEOUT -> client.tryAcquire(name, PATIENCE);
        case BY_CANCELLATION -> awaitOrCancel(client.acquireAsync(name));
      };
    }

    private Optional<Hold> awaitOrCancel(Pending pending) throws ExecutionException {
      try {
        pending.future().get(PATIENCE.toNanos(), NANOSECONDS);
      } catch (TimeoutException | InterruptedException e) {
        if (pending.future().cancel(false) || pending.future().isCompletedExceptionally()) {
          return Optional.empty();
        }
      }
      return Optional.of(pending.hold());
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
  }
}
