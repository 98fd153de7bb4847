package io.github.batonlock.benchmarks;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Locks;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** An uncontended acquire and release on the in-memory provider. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class EngineCost {
  private final Locks locks = Locks.open("memory:");
  private final DistributedLock lock = locks.lock("job");

  /** Without a wait. */
  @Benchmark
  public boolean tryAcquire() {
    return lock.tryAcquire().orElseThrow().release();
  }

  /** Ready to wait. */
  @Benchmark
  public boolean acquire() throws InterruptedException {
    return lock.acquire().release();
  }

  /** Closes the store. */
  @TearDown
  public void close() {
    locks.close();
  }
}
