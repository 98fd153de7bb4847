package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStatus;
import io.github.batonlock.Locks;
import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.config.RedisUrl;
import io.github.batonlock.redis.tests.Deployment.Servers;
import io.github.batonlock.servers.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every deployment with every client. {@link DeploymentsTckTest} runs the whole kit on each. */
class DeploymentsTest extends RedisFixture {
  private static final int WAITERS = 4;
  private static final int TURNS = 25;

  static Stream<Arguments> combinations() {
    return Stream.of(Deployment.values())
        .flatMap(
            deployment -> Stream.of(ClientKind.values()).map(c -> Arguments.of(deployment, c)));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("combinations")
  void locksAreRenewedHandedOverInOrderAndShared(Deployment deployment, ClientKind client)
      throws Exception {
    Servers servers = closing(deployment.start(client));
    RedisSettings settings = RedisUrl.parse(servers.url());
    OwnClient own =
        switch (client) {
          case OWN_JEDIS -> closing(OwnJedis.of(settings));
          case OWN_LETTUCE -> closing(OwnLettuce.of(settings));
          case JEDIS, LETTUCE -> null;
        };
    List<Locks> nodes = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      nodes.add(open(own == null ? client.at(servers.url()) : Locks.builder().store(own.store())));
    }
    RedisServer master = servers.masterOf().apply("lock:job");

    Lease holder = take(nodes.get(0).lock("job").withLease(SHORT_LEASE));
    assertThat(nodes.get(1).lock("job").tryAcquire()).isEmpty();
    assertThat(nodes.get(1).lock("job").holder()).isPresent();
    assertThat(nodes.get(1).held("", 9)).map(LockStatus::name).containsExactly("job");
    await().alias("a renewal").until(() -> calls(master, "pexpire") > 0);

    List<Integer> order = new CopyOnWriteArrayList<>();
    List<Long> tokens = new CopyOnWriteArrayList<>();
    List<Future<?>> waiters = new ArrayList<>();
    for (int i = 0; i < WAITERS; i++) {
      int waiter = i;
      DistributedLock lock = nodes.get(i % 2).lock("job");
      waiters.add(inBackground(() -> takeTurns(lock, waiter, order, tokens)));
      await().until(() -> StoredQueue.waiters(master, servers.database(), "job") == waiter + 1);
    }
    long before = scriptCalls(master);
    long start = System.nanoTime();
    holder.close();
    for (Future<?> waiter : waiters) {
      result(waiter);
    }

    assertThat(order).startsWith(0, 1, 2, 3);
    assertThat(tokens).hasSize(WAITERS * TURNS).isSorted().doesNotHaveDuplicates();
    // Under replicas=N a grant only wakes its waiter, which asks again and waits for the replicas.
    long perSection = settings.options().replicas() > 0 ? 3 : 2;
    // A waiter repeats its request about once a second, and a slow holder extends its grant.
    long repeats = WAITERS * (1 + since(start).toMillis() / 100);
    assertThat(scriptCalls(master) - before)
        .isLessThanOrEqualTo(perSection * WAITERS * TURNS + repeats);

    assertThat(calls(master, "publish")).as("grants").isGreaterThanOrEqualTo(WAITERS);

    readersShareAndAWriterFollowsThem(
        nodes, () -> StoredQueue.waiters(master, servers.database(), "job"));

    nodes.forEach(Locks::close);
    if (own != null) {
      assertThat(own.get("lock:job")).as("read through the client, still open").isNull();
    }
  }

  private void readersShareAndAWriterFollowsThem(List<Locks> nodes, LongSupplier queued)
      throws Exception {
    DistributedLock here = nodes.get(0).lock("job");
    DistributedLock there = nodes.get(1).lock("job");
    Lease writer = take(here);
    Future<Lease> blocking = waitFor(here.shared());
    Future<Lease> future = there.sharedBy(2).acquireAsync(PATIENCE);
    await().until(() -> queued.getAsLong() == 2);

    writer.close();

    List<Lease> readers = List.of(result(blocking), result(future));
    readers.forEach(Lease::confirm);
    assertThat(there.shared().tryAcquire()).as("a third holder").isEmpty();
    assertThat(there.holder().orElseThrow().askedAt()).as("a holder, not the marker").isPresent();
    Future<Lease> nextWriter = waitFor(there);
    await().until(() -> queued.getAsLong() == 1);
    readers.forEach(Lease::close);
    result(nextWriter).close();
  }

  private static Void takeTurns(
      DistributedLock lock, int waiter, List<Integer> order, List<Long> tokens) throws Exception {
    for (int turn = 0; turn < TURNS; turn++) {
      try (Lease lease = lock.acquire(PATIENCE)) {
        order.add(waiter);
        tokens.add(lease.fencingToken());
      }
    }
    return null;
  }
}
