package io.github.batonlock.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Threads that take locks in a loop. */
final class Race {
  /** One section of one thread, with its wait and its release. */
  interface Turn {
    /** Calls {@code timed} as it enters, unless its wait is of no interest. */
    void take(Runnable timed) throws InterruptedException;
  }

  private final Histogram waitMicros = new ConcurrentHistogram(600_000_000L, 2);
  private final LongAdder sections = new LongAdder();
  private volatile boolean counting;
  private volatile boolean over;

  private Race() {}

  /** Counts for the given time, after a lead-in of a fifth of it in which the threads get going. */
  static Score run(
      List<LockClient> clients, int threads, Use use, Duration time, ThreadFactory factory)
      throws InterruptedException, ExecutionException {
    Race race = new Race();
    CountDownLatch start = new CountDownLatch(1);
    List<FutureTask<Long>> runners = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      Turn turn = use.turnOf(clients.get(i % clients.size()), i);
      runners.add(new FutureTask<>(() -> race.takeTurns(turn, start)));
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
        race.sections.doubleValue(),
        use.skipped() / race.sections.doubleValue());
  }

  private long takeTurns(Turn turn, CountDownLatch start) throws InterruptedException {
    long[] enteredAt = {System.nanoTime() - 1};
    Runnable timed = () -> enteredAt[0] = System.nanoTime();
    long turns = 0;
    start.await();
    while (!over) {
      long askedAt = System.nanoTime();
      turn.take(timed);
      sections.increment();
      // A wait that outlasts the clock counts too, or a starved thread would leave no trace.
      if (counting && enteredAt[0] - askedAt >= 0) {
        waitMicros.recordValue((enteredAt[0] - askedAt) / 1000);
      }
      turns += counting && !over ? 1 : 0;
    }
    return turns;
  }
}
