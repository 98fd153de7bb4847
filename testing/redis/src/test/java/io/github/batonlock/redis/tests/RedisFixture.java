package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;

/** What the tests share: servers, locks and threads that end with the test, and bounded waits. */
abstract class RedisFixture {
  /** What a busy machine may add to a promised time. */
  static final Duration SCHEDULING = Duration.ofSeconds(1);

  /** Longer than any test, so that expiry can never stand in for a release. */
  static final Duration LONG_LEASE = Duration.ofMinutes(10);

  /** Renewed every second. */
  static final Duration SHORT_LEASE = Duration.ofSeconds(3);

  private final Deque<AutoCloseable> toClose = new ConcurrentLinkedDeque<>();

  @AfterEach
  void closeInReverseOrder() {
    assertThat(List.copyOf(toClose)).allSatisfy(AutoCloseable::close);
  }

  <T extends AutoCloseable> T closing(T resource) {
    toClose.push(resource);
    return resource;
  }

  RedisServer redis(String... configLines) {
    return closing(RedisServer.start(configLines));
  }

  FaultProxy proxyTo(RedisServer redis) {
    return closing(FaultProxy.to(redis));
  }

  Locks open(ClientKind client, String url) {
    return open(client.at(url));
  }

  Locks open(Locks.Builder builder) {
    return closing(builder.lease(LONG_LEASE).build());
  }

  /** The queue of a store in which "holder" has taken "job". */
  WaitQueue queueBehindHolder(LockStore store) {
    assertThat(closing(store).tryAcquire("job", "holder", LONG_LEASE).isGranted()).isTrue();
    return store.ability(WaitQueue.class).orElseThrow();
  }

  /** Takes a lock that must be free. */
  Lease take(DistributedLock lock) {
    Lease lease = lock.tryAcquire().orElseThrow(() -> new AssertionError(lock + " is busy"));
    closing(lease::release);
    return lease;
  }

  /** Starts waiting for a lock on another thread. */
  Future<Lease> waitFor(DistributedLock lock) {
    return inBackground(
        () -> {
          Lease lease = lock.acquire(PATIENCE.multipliedBy(3));
          closing(lease::release);
          return lease;
        });
  }

  /** Starts waiting, and returns once Redis has the waiter in its queue. */
  Future<Lease> queueFor(DistributedLock lock, RedisServer redis) {
    long before = StoredQueue.waiters(redis, lock.name());
    Future<Lease> waiter = waitFor(lock);
    await().until(() -> StoredQueue.waiters(redis, lock.name()) > before);
    return waiter;
  }

  <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    closing(() -> task.cancel(true));
    Thread thread = new Thread(task, "test-background");
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  /** Connects and loads the scripts, so that the next request on the wire is the test's. */
  static void warmUp(Locks locks) {
    assertThat(locks.lock("warm-up").runIfFree(lease -> {})).isTrue();
  }

  static Future<LeaseLostException> lossOf(Lease lease) {
    CompletableFuture<LeaseLostException> loss = new CompletableFuture<>();
    lease.onLost(loss::complete);
    return loss;
  }

  static <T> T result(Future<T> future) throws Exception {
    return future.get(PATIENCE.toSeconds(), SECONDS);
  }

  /** Lets a whole short lease pass, so that only renewals can have kept these valid. */
  static void assertRenewed(Lease... leases) throws InterruptedException {
    Thread.sleep(SHORT_LEASE.toMillis());
    assertThat(leases).allSatisfy(Lease::ensureValid);
  }

  static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }

  /** Who holds a name under the default prefix, or null. */
  static Object ownerOf(RedisServer redis, String name) {
    return redis.call("GET", "lock:" + name);
  }

  /** How many scripts a server has been asked to run, which is how many requests Baton made. */
  static long scriptCalls(RedisServer redis) {
    return calls(redis, "eval") + calls(redis, "evalsha");
  }

  static long calls(RedisServer redis, String command) {
    String stats = redis.info("cmdstat_" + command);
    return stats.isEmpty() ? 0 : Long.parseLong(stats.replaceAll("^calls=(\\d+),.*", "$1"));
  }
}
