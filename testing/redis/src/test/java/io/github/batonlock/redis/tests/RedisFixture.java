package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.testing.Fixture;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;

/** What the tests share: servers and locks that end with the test. */
abstract class RedisFixture extends Fixture {
  /** What a busy machine may add to a promised time. */
  static final Duration SCHEDULING = Duration.ofSeconds(1);

  /** Longer than any test, so that expiry can never stand in for a release. */
  static final Duration LONG_LEASE = Duration.ofMinutes(10);

  /** Renewed every second. */
  static final Duration SHORT_LEASE = Duration.ofSeconds(3);

  /**
   * Options with which a first waiter waits for its subscription, even on a busy machine. Otherwise
   * it may poll meanwhile, which takes other requests and leaves a key for a few seconds.
   */
  static final String PATIENT = "?timeout=60s";

  private static boolean clientsLoaded;

  /**
   * On a busy machine, loading a client's classes can take longer than a first waiter gives its
   * subscription. That waiter then polls, so whichever test ran first would not see a hand-over.
   */
  @BeforeAll
  static synchronized void loadClients() throws InterruptedException {
    if (clientsLoaded) {
      return;
    }
    try (RedisServer redis = RedisServer.start()) {
      for (ClientKind client : List.of(ClientKind.JEDIS, ClientKind.LETTUCE)) {
        try (Locks locks = client.at(redis.url() + PATIENT).build()) {
          locks.lock("warm-up").acquire(PATIENCE).close();
        }
      }
    }
    clientsLoaded = true;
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

  /** Connects and loads the scripts, so that the next request on the wire is the test's. */
  static void warmUp(Locks locks) {
    assertThat(locks.lock("warm-up").runIfFree(lease -> {})).isTrue();
  }

  static Future<LeaseLostException> lossOf(Lease lease) {
    CompletableFuture<LeaseLostException> loss = new CompletableFuture<>();
    lease.onLost(loss::complete);
    return loss;
  }

  /** Lets a whole short lease pass, so that only renewals can have kept these valid. */
  static void assertRenewed(Lease... leases) throws InterruptedException {
    Thread.sleep(SHORT_LEASE.toMillis());
    assertThat(leases).allSatisfy(Lease::ensureValid);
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
