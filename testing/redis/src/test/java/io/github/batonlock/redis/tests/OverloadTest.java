package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Far more callers want one name than it can serve, and each soon gives up and comes back. The
 * first in the queue is then always about to leave, and work must get done all the same.
 */
class OverloadTest extends RedisFixture {
  private static final Load ONE_CLIENT = new Load(1, 100, ofMillis(5), ofMillis(50), 100);

  /**
   * As many give up in each round trip as with 120 clients that wait 50 ms at 5 ms. It runs in slow
   * motion, because a wait is only two and a half round trips long, and the delays of a busy
   * machine must not use that up.
   */
  private static final Load MANY_CLIENTS = new Load(30, 1, ofMillis(60), ofMillis(150), 40);

  private final RedisServer redis = redis();
  private final FaultProxy proxy = proxyTo(redis);
  private final AtomicInteger inside = new AtomicInteger();
  private final AtomicInteger sections = new AtomicInteger();
  private final AtomicInteger givenUp = new AtomicInteger();

  private record Load(
      int clients, int waitersOfEach, Duration roundTrip, Duration patience, int sections) {}

  private interface Impatience {
    Optional<Lease> acquire(DistributedLock lock, Duration patience) throws Exception;
  }

  @OnBothClients
  void waitersOfOneClientTimeOut(ClientKind client) throws Exception {
    assertWorkGetsDone(client, ONE_CLIENT, DistributedLock::tryAcquire);
  }

  @OnBothClients
  void waitersOfOneClientAreCancelled(ClientKind client) throws Exception {
    assertWorkGetsDone(client, ONE_CLIENT, OverloadTest::acquireOrCancel);
  }

  @OnBothClients
  void loneWaitersOfManyClientsTimeOut(ClientKind client) throws Exception {
    assertWorkGetsDone(client, MANY_CLIENTS, DistributedLock::tryAcquire);
  }

  @OnBothClients
  void loneWaitersOfManyClientsAreCancelled(ClientKind client) throws Exception {
    assertWorkGetsDone(client, MANY_CLIENTS, OverloadTest::acquireOrCancel);
  }

  private void assertWorkGetsDone(ClientKind client, Load load, Impatience impatience)
      throws Exception {
    List<Locks> nodes =
        Stream.generate(() -> open(client, proxy.url() + "?timeout=20s"))
            .limit(load.clients())
            .toList();
    Lease holder = take(nodes.get(0).lock("job"));
    proxy.addLatency(load.roundTrip());
    List<Future<?>> waiters = new ArrayList<>();
    for (Locks node : nodes) {
      for (int i = 0; i < load.waitersOfEach(); i++) {
        waiters.add(inBackground(() -> contend(node.lock("job"), load, impatience)));
      }
    }
    await().alias("overload").until(() -> givenUp.get() > 2 * waiters.size());

    holder.close();

    for (Future<?> waiter : waiters) {
      result(waiter);
    }
    assertThat(sections).hasValueGreaterThanOrEqualTo(load.sections());
    await().until(() -> ownerOf(redis, "job") == null);
  }

  private Void contend(DistributedLock lock, Load load, Impatience impatience) throws Exception {
    // If all gave up at the same moment, the lock would be left in peace in between.
    Thread.sleep(ThreadLocalRandom.current().nextLong(load.patience().toMillis()));
    while (sections.get() < load.sections()) {
      try (Lease lease = impatience.acquire(lock, load.patience()).orElse(null)) {
        if (lease == null) {
          givenUp.incrementAndGet();
        } else {
          work();
        }
      }
    }
    return null;
  }

  private void work() throws InterruptedException {
    int holders = inside.incrementAndGet();
    Thread.sleep(2);
    inside.decrementAndGet();
    sections.incrementAndGet();
    assertThat(holders).as("holders at once").isOne();
  }

  private static Optional<Lease> acquireOrCancel(DistributedLock lock, Duration patience)
      throws Exception {
    Future<Lease> future = lock.acquireAsync(LONG_LEASE);
    try {
      return Optional.of(future.get(patience.toMillis(), MILLISECONDS));
    } catch (TimeoutException impatient) {
      return future.cancel(false) ? Optional.empty() : Optional.of(future.get());
    }
  }
}
