package io.github.batonlock.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;

/**
 * Reports calls that take longer than docs/waiting.md allows, even if they never return. It counts
 * ticks and reads no clock, so its time stands still while the JVM is frozen.
 */
final class Stopwatch {
  private static final long TICK_MILLIS = 100;

  /**
   * One for the last request, one for its turn among others, and one for a grant that came late.
   */
  private static final int TIMEOUTS_FOR_A_NAME = 3;

  private final Set<Call> running = ConcurrentHashMap.newKeySet();
  private final Consumer<String> late;

  /** A call that is timed until it is closed. */
  final class Call implements AutoCloseable {
    private final String description;
    private final Thread thread = Thread.currentThread();
    private long millisLeft;

    private Call(String description, long millis) {
      this.description = description;
      this.millisLeft = millis;
    }

    @Override
    public void close() {
      running.remove(this);
    }

    private void tick() {
      if (millisLeft < 0 && running.remove(this)) {
        late.accept(description);
        Exception where = new Exception("Late: " + description);
        where.setStackTrace(thread.getStackTrace());
        where.printStackTrace();
      }
      millisLeft -= TICK_MILLIS;
    }
  }

  Stopwatch(ScheduledExecutorService timer, Consumer<String> late) {
    this.late = late;
    var unused =
        timer.scheduleWithFixedDelay(
            () -> running.forEach(Call::tick), TICK_MILLIS, TICK_MILLIS, MILLISECONDS);
  }

  Call start(String description, long waitMillis, int names) {
    long allowed = waitMillis + Topology.TIMEOUT_MILLIS * TIMEOUTS_FOR_A_NAME * names;
    Call call = new Call(description + ", after " + allowed + " ms", allowed);
    running.add(call);
    return call;
  }
}
