package io.github.batonlock.benchmarks;

import io.github.batonlock.benchmarks.Jvm.Work;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.Ports;
import io.github.batonlock.servers.RedisServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.FutureTask;
import redis.clients.jedis.Jedis;

/** The Redis of a run, and ports in front of it that add to each round trip. */
final class BenchmarkServer implements Arena.Counting, AutoCloseable {
  /** What the direct, the delayed and the distant port add, in milliseconds. */
  static final List<Integer> ROUND_TRIPS = List.of(0, 1, 5);

  final RedisServer redis = RedisServer.start();
  private final FaultProxy delayed = FaultProxy.to(redis);
  private final FaultProxy distant = FaultProxy.to(redis);

  BenchmarkServer() {
    delayed.addLatency(Duration.ofMillis(ROUND_TRIPS.get(1)));
    distant.addLatency(Duration.ofMillis(ROUND_TRIPS.get(2)));
  }

  /** The direct, the delayed and the distant port. */
  List<Integer> ports() {
    return List.of(redis.port(), delayed.port(), distant.port());
  }

  @Override
  public String url(Workload workload) {
    return workload.delayed ? delayed.url() : redis.url();
  }

  @Override
  public String describe() {
    return String.format(
        Locale.ROOT, "Round trip: %.0f us, or %.0f us delayed.", roundTrip(false), roundTrip(true));
  }

  /** The median time of a PING on Jedis, in microseconds. */
  private double roundTrip(boolean withDelay) {
    try (Jedis jedis = new Jedis(Ports.HOST, withDelay ? delayed.port() : redis.port())) {
      long[] times = new long[withDelay ? 2_000 : 50_000];
      for (int i = 0; i < times.length; i++) {
        long start = System.nanoTime();
        jedis.ping();
        times[i] = System.nanoTime() - start;
      }
      Arrays.sort(times);
      return times[times.length / 2] / 1e3;
    }
  }

  /**
   * Counts the requests that clients send during the work. MONITOR slows Redis, so time nothing.
   */
  @Override
  public long requestsDuring(Work work) throws Exception {
    try (Admin monitor = redis.admin()) {
      monitor.call("MONITOR");
      FutureTask<Long> count = new FutureTask<>(() -> countUntilEnd(monitor));
      new Thread(count).start();
      work.run();
      redis.call("ECHO", "end-of-count");
      return count.get();
    }
  }

  @Override
  public void close() {
    delayed.close();
    distant.close();
    redis.close();
  }

  private static long countUntilEnd(Admin monitor) {
    long requests = 0;
    while (true) {
      String line = String.valueOf(monitor.receive());
      if (line.contains("end-of-count")) {
        return requests;
      }
      requests += line.contains(" lua] ") || line.contains("\"AUTH\"") ? 0 : 1;
    }
  }
}
