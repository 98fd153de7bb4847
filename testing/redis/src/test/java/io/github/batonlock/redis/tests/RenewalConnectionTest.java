package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.Ports;
import io.github.batonlock.servers.RedisServer;
import java.time.Duration;
import java.util.concurrent.Future;

/** Renewals have a connection of their own, which can go stale while the others work. */
class RenewalConnectionTest extends RedisFixture {
  private final RedisServer redis = redis();
  private final FaultProxy proxy = proxyTo(redis);

  @OnBothClients
  void aDemotedMasterThatLacksTheKeyIsNotBelieved(ClientKind client) throws Exception {
    Locks locks = open(client, proxy.url());
    try (Lease earlier = take(locks.lock("earlier").withLease(SHORT_LEASE))) {
      awaitRenewal();
    }
    RedisServer promoted = redis();
    proxy.redirectTo(promoted);
    redis.call("REPLICAOF", Ports.HOST, Ports.reserve()); // Nothing listens, so it never syncs.

    Lease lease = take(locks.lock("job").withLease(SHORT_LEASE));

    assertThat(ownerOf(promoted, "job")).isNotNull();
    assertRenewed(lease);
  }

  @OnBothClients
  void aHandedOverGrantOutlivesASilentConnectionWhateverTheTimeout(ClientKind client)
      throws Exception {
    Locks locks = open(client, proxy.url() + "?timeout=20s");
    try (Lease earlier = take(locks.lock("earlier").withLease(SHORT_LEASE))) {
      proxy.cut();
      awaitRenewal();
      proxy.blackHole(); // Only the renewals have connected again.
    }
    DistributedLock lock = locks.lock("job");
    Lease holder = take(open(client, redis.url()).lock("job"));
    Future<Lease> waiter = queueFor(lock, redis);
    await().until(() -> redis.list("PUBSUB", "CHANNELS").size() == 1);

    holder.close();

    Lease handedOver = result(waiter);
    await().until(() -> redis.number("PTTL", "lock:job") > Duration.ofSeconds(5).toMillis());
    assertThat(handedOver.isValid()).isTrue();
  }

  private void awaitRenewal() {
    await().until(() -> calls(redis, "pexpire") > 0);
  }
}
