package io.github.batonlock.benchmarks;

import static io.github.batonlock.benchmarks.WaitingClient.FOR_EVER;
import static java.util.Locale.ROOT;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.benchmarks.WaitingClient.Hold;
import io.github.batonlock.benchmarks.WaitingClient.Pending;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.RedisServer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Very many waiters on one client: what they cost, and how they come through faults. */
public final class Crowds {
  static final String HEADER = "| library | load | outcome |\n| --- | --- | --- |";

  private static final int SECONDS_TO_SERVE = 60;

  /** A server of its own, because this benchmark freezes it. */
  private final BenchmarkServer server;

  private final Contender contender;
  private final WaitingClient rival;

  /** A quick run has this many times fewer waiters and shorter pauses. */
  private final int divisor;

  private interface Joining {
    /** Returns when the waiter is waiting. It runs the section under the lock. */
    void join(WaitingClient client, String name, Runnable section);
  }

  private Crowds(BenchmarkServer server, Contender contender, boolean quick) {
    this.server = server;
    this.contender = contender;
    this.rival = contender.connectWaiting(server.redis.port(), false);
    this.divisor = quick ? 20 : 1;
  }

  /** Takes an {@link Assignment} whose subject is a contender. */
  public static void main(String[] args) {
    Assignment task = Assignment.parse(args);
    Jvm.runAndExit(
        () -> {
          try (BenchmarkServer server = new BenchmarkServer()) {
            new Crowds(server, Contender.valueOf(task.subject()), task.quick()).run();
          }
        });
  }

  private void run() throws Exception {
    idle();
    onAsManyNames();
    throughAStall("futures", Crowds::joinAsFuture);
    if (rival instanceof WaitingClient.Baton) {
      Optional<ThreadFactory> virtual = Jvm.virtualThreads();
      if (virtual.isPresent()) {
        throughAStall("virtual threads", asThreads(virtual.get()));
      } else {
        print("virtual threads", "needs JDK 21 or later");
      }
      behindDeadPlaces();
    }
  }

  private void idle() throws Exception {
    Hold held = take(rival, "idle");
    try (WaitingClient client = connect(server.redis.port())) {
      for (int i = 0; i < 10_000 / divisor; i++) {
        joinAsFuture(client, "idle", () -> {});
      }
      pause(5000);
      print(
          "10,000 idle futures",
          "%.0f requests/s; %d threads in two clients",
          server.requestsDuring(() -> pause(5000)) * divisor / 5.0,
          Jvm.libraryThreads());
    }
    held.release();
  }

  private void throughAStall(String kind, Joining joining) throws Exception {
    int count = 100_000 / divisor;
    Hold held = take(rival, kind);
    try (WaitingClient client = connect(server.redis.port())) {
      medianOfAnotherName(client);
      double alone = medianOfAnotherName(client);
      CountDownLatch unserved = new CountDownLatch(count);
      AtomicInteger previous = new AtomicInteger(-1);
      AtomicInteger outOfOrder = new AtomicInteger();
      long heapBefore = Jvm.heapInUse();
      for (int i = 0; i < count; i++) {
        int number = i;
        joining.join(
            client,
            kind,
            () -> {
              outOfOrder.addAndGet(previous.getAndSet(number) > number ? 1 : 0);
              unserved.countDown();
            });
      }
      pause(2000);
      long heapEach = (Jvm.heapInUse() - heapBefore) / count;
      double beside = medianOfAnotherName(client);

      long began = System.nanoTime();
      held.release();
      pause(1000);
      server.redis.freeze();
      pause(3000);
      server.redis.thaw();
      var unused = unserved.await(SECONDS_TO_SERVE, SECONDS);
      print(
          "100,000 " + kind + ", a stall of 3 s",
          "%,d served in %.0f s, %,d out of order; %,d bytes each; another name takes %.2f ms, and"
              + " %.2f ms without them",
          count - unserved.getCount(),
          secondsSince(began),
          outOfOrder.get(),
          heapEach,
          beside,
          alone);
    }
  }

  /** The outage covers a renewal, and the leases are held for longer than they would last. */
  private void onAsManyNames() throws Exception {
    int count = 10_000 / divisor;
    List<Hold> rivals = takeAll(rival, "wanted-", count);
    try (FaultProxy proxy = FaultProxy.to(server.redis);
        WaitingClient client = connect(proxy.port())) {
      List<Hold> own = takeAll(client, "own-", 1000 / divisor);
      CountDownLatch unserved = new CountDownLatch(count);
      for (int i = 0; i < count; i++) {
        joinAsFuture(client, "wanted-" + i, unserved::countDown);
      }
      pause(5000);
      proxy.refuse();
      pause(15_000);
      proxy.heal();
      long healed = System.nanoTime();
      own.remove(0).release();
      double firstRelease = secondsSince(healed);
      pause(15_000);
      long lost = own.stream().filter(hold -> !hold.release()).count();

      long began = System.nanoTime();
      rivals.forEach(Hold::releaseInBackground);
      var unused = unserved.await(SECONDS_TO_SERVE, SECONDS);
      print(
          "10,000 futures on as many names, an outage of 15 s",
          "%d of 1,000 leases lost; the first release takes %.0f ms; %,d served in %.1f s",
          lost,
          firstRelease * 1e3,
          count - unserved.getCount(),
          secondsSince(began));
    }
  }

  /** The places are written directly, as a killed node of 0.1.0 with that many waiters leaves. */
  private void behindDeadPlaces() throws Exception {
    RedisServer redis = server.redis;
    Hold held = take(rival, "job");
    String queue = "lock:\u0001{29178}queue1:job";
    redis.call(
        "EVAL",
        """
        for i = 1, ARGV[1] do
          redis.call('ZADD', KEYS[1], i, 'owner-' .. i)
          redis.call('HSET', KEYS[2], 'owner-' .. i, '9000000000000000 1.1 5000 nobody-listens')
        end
        """,
        2,
        queue,
        queue.replace("queue", "places"),
        10_000);
    redis.call("CONFIG", "SET", "slowlog-log-slower-than", 50, "slowlog-max-len", 10_000);
    redis.call("SLOWLOG", "RESET");
    held.release();
    if (redis.number("EXISTS", queue) > 0) {
      throw new IllegalStateException("The release did not go through the dead places");
    }
    print(
        "a release behind 10,000 dead places",
        "the slowest script takes %.1f ms",
        ((List<?>) Objects.requireNonNull(redis.call("SLOWLOG", "GET", -1)))
                .stream().mapToLong(entry -> (Long) ((List<?>) entry).get(2)).max().orElseThrow()
            / 1e3);
  }

  private static void joinAsFuture(WaitingClient client, String name, Runnable section) {
    Pending pending = client.acquireAsync(name);
    Hold hold = pending.hold();
    var unused =
        pending
            .future()
            .thenRun(
                () -> {
                  section.run();
                  hold.releaseInBackground();
                });
  }

  private static Joining asThreads(ThreadFactory factory) {
    return (client, name, section) -> {
      Thread thread =
          factory.newThread(
              new FutureTask<>(
                  () -> {
                    Hold hold = take(client, name);
                    section.run();
                    return hold.release();
                  }));
      thread.start();
      while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
        Thread.onSpinWait();
      }
    };
  }

  /** In milliseconds, for an acquire and its release. */
  private double medianOfAnotherName(WaitingClient client) throws InterruptedException {
    double[] times = new double[2000 / divisor];
    for (int i = 0; i < times.length; i++) {
      long began = System.nanoTime();
      take(client, "another").release();
      times[i] = secondsSince(began) * 1e3;
    }
    Arrays.sort(times);
    return times[times.length / 2];
  }

  private static List<Hold> takeAll(WaitingClient client, String prefix, int count)
      throws InterruptedException {
    List<Hold> holds = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      holds.add(take(client, prefix + i));
    }
    return holds;
  }

  private static Hold take(WaitingClient client, String name) throws InterruptedException {
    return client.tryAcquire(name, FOR_EVER).orElseThrow();
  }

  private WaitingClient connect(int port) {
    return contender.connectWaiting(port, false);
  }

  private void pause(long millis) throws InterruptedException {
    Thread.sleep(millis / divisor);
  }

  private static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void print(String load, String outcome, Object... figures) {
    System.out.printf(
        "| %s | %s | %s |%n", contender.title, load, String.format(ROOT, outcome, figures));
  }
}
