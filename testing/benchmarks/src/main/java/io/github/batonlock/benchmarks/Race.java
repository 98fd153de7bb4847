package io.github.batonlock.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Threads that take locks in a loop, around a section that only checks for an overlap. */
final class Race {
  private final AtomicIntegerArray inside;
  private final Histogram waitMicros = new ConcurrentHistogram(600_000_000L, 2);
  private final LongAdder sections = new LongAdder();
  private volatile boolean counting;
  private volatile boolean over;

  private Race(int names) {
    inside = new AtomicIntegerArray(names);
  }

  /** Counts for the given time, after a lead-in of a fifth of it in which the threads get going. */
  static Score run(
      List<LockClient> clients, int threads, int names, Duration time, ThreadFactory factory)
      throws InterruptedException, ExecutionException {
    Race race = new Race(names);
    CountDownLatch start = new CountDownLatch(1);
    List<FutureTask<Long>> runners = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      LockClient client = clients.get(i % clients.size());
      int name = i % names;
      runners.add(new FutureTask<>(() -> race.takeTurns(client, name, start)));
      factory.newThread(runners.get(i)).start();
    }
    start.countDown();
    Thread.sleep(time.toMillis() / 5);
    long began = System.nanoTime();
    race.counting = true;
    Thread.sleep(time.toMillis());
    race.over = true;
    double seconds = (System.nanoTime() - began) / 1e9;

    LongSummaryStatistics turns = new LongSummaryStatistics();
    for (FutureTask<Long> runner : runners) {
      turns.accept(runner.get());
    }
    return new Score(
        turns.getSum() / seconds,
        race.waitMicros.getValueAtPercentile(50) / 1e3,
        race.waitMicros.getValueAtPercentile(99) / 1e3,
        race.waitMicros.getMaxValue() / 1e3,
        (double) turns.getMin() / turns.getMax(),
        race.sections.doubleValue());
  }

  private long takeTurns(LockClient client, int index, CountDownLatch start)
      throws InterruptedException {
    String name = "race-" + index;
    long[] enteredAt = {0};
    Runnable section =
        () -> {
          enteredAt[0] = System.nanoTime();
          if (inside.incrementAndGet(index) != 1) {
            throw new IllegalStateException("Two holders of " + name);
          }
          inside.decrementAndGet(index);
        };
    long turns = 0;
    start.await();
    while (!over) {
      long askedAt = System.nanoTime();
      client.locking().withLock(name, section);
      sections.increment();
      if (counting) {
        // A wait that outlasts the clock counts too, or a starved thread would leave no trace.
        waitMicros.recordValue((enteredAt[0] - askedAt) / 1000);
        turns += over ? 0 : 1;
      }
    }
    return turns;
  }
}
