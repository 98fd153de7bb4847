package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Election;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LockGroup;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.Cluster;
import io.github.batonlock.servers.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The uses of the lock that the engine builds, on real servers and real threads. */
class GroupsAndElectionsTest extends RedisFixture {
  private static final int ACCOUNTS = 4;

  @OnBothClients
  void transfersInBothDirectionsAcrossAClusterLoseNothing(ClientKind client) throws Exception {
    Cluster cluster = closing(Cluster.start());
    int[] balances = new int[ACCOUNTS];
    List<Future<?>> tellers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Locks locks = open(client, cluster.url() + PATIENT);
      Random random = new Random(i);
      boolean async = i % 2 == 0;
      tellers.add(inBackground(() -> transfer(locks, balances, random, async)));
    }
    for (Future<?> teller : tellers) {
      result(teller);
    }

    assertThat(IntStream.of(balances).sum()).isZero();
    assertThat(cluster.masters())
        .allSatisfy(
            master -> assertThat(master.list("KEYS", "*")).allMatch(k -> k.endsWith("fence")));
  }

  private static Void transfer(Locks locks, int[] balances, Random random, boolean async)
      throws Exception {
    for (int i = 0; i < 40; i++) {
      int from = random.nextInt(ACCOUNTS);
      int to = (from + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
      LockGroup group =
          LockGroup.of(
              locks.lock("rates").shared(),
              locks.lock("account:" + from),
              locks.lock("account:" + to));
      try (LeaseGroup held =
          async ? result(group.acquireAsync(PATIENCE)) : group.acquire(PATIENCE)) {
        int debited = balances[from] - 1;
        int credited = balances[to] + 1;
        Thread.sleep(1);
        balances[from] = debited;
        balances[to] = credited;
      }
    }
    return null;
  }

  @OnBothClients
  void aClosedLeaderHandsOverToTheNextInLine(ClientKind client) {
    RedisServer redis = redis();
    Election first = standFor(open(client, redis.url()), new CountDownLatch(1));
    await().until(first::isLeader);
    Election second = standFor(open(client, redis.url()), new CountDownLatch(1));
    await().until(() -> StoredQueue.waiters(redis, "job") == 1);
    long published = calls(redis, "publish");

    first.close();

    await().until(second::isLeader);
    assertThat(calls(redis, "publish")).as("a grant, and no lapse").isGreaterThan(published);
  }

  @OnBothClients
  void aLeaderThatHearsNothingStopsBeforeTheNextStartsAndLeadsAgainLater(ClientKind client) {
    RedisServer redis = redis();
    var link = proxyTo(redis);
    CountDownLatch interrupted = new CountDownLatch(1);
    Election cutOff = standFor(open(client, link.url()), interrupted);
    await().until(cutOff::isLeader);
    Election next = standFor(open(client, redis.url()), new CountDownLatch(1));

    link.loseReplies();

    await().until(next::isLeader);
    assertThat(cutOff.isLeader()).isFalse();
    await().until(() -> interrupted.getCount() == 0);
    link.heal();
    next.close();
    await().until(cutOff::isLeader);
  }

  private Election standFor(Locks locks, CountDownLatch interrupted) {
    return closing(
        locks
            .lock("job")
            .withLease(SHORT_LEASE)
            .lead(
                lease -> {
                  try {
                    new CountDownLatch(1).await();
                  } finally {
                    interrupted.countDown();
                  }
                }));
  }
}
