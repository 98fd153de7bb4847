package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.DocumentedAcl.EVICTION_WARNING;
import static io.github.batonlock.redis.tests.DocumentedAcl.HAND_OVER;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOCKS;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOGIN;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.Ports;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.testing.Warnings;
import java.util.List;
import java.util.concurrent.Future;

/** Users with few rights. {@link DeploymentsTest} shows that the documented ones are enough. */
class AclTest extends RedisFixture {
  private final RedisServer redis = redis();
  private final String url = "redis://" + LOGIN + redis.address();

  @OnBothClients
  void withNoChannelsInfoOrConfigLocksWorkAndWaitersPoll(ClientKind client) throws Exception {
    DocumentedAcl.apply(redis, LOCKS);
    Warnings warnings = closing(new Warnings());
    DistributedLock lock = open(client, url).lock("job");
    Lease holder = take(lock);
    Future<Lease> waiter = waitFor(lock);
    await().until(() -> scriptCalls(redis) > 3);

    assertInWithinTwoSeconds(holder, waiter);
    assertThat(warnings.containing(redis.address())).singleElement().asString().contains("poll");
  }

  /**
   * The first waiter gives the subscription a quarter of the timeout, and its refusal takes longer.
   */
  @OnBothClients
  void aWaiterWithNoRightToQueuePollsWhileItsSubscriptionIsSlow(ClientKind client)
      throws Exception {
    LOCKS.applyTo(redis);
    FaultProxy proxy = proxyTo(redis);
    String address = Ports.HOST + ":" + proxy.port();
    Warnings warnings = closing(new Warnings());
    DistributedLock lock = open(client, "redis://" + LOGIN + address).lock("job");
    Lease holder = take(lock);
    proxy.addLatency(ofMillis(300));

    Future<Lease> waiter = waitFor(lock);
    await().until(() -> !warnings.containing(address).isEmpty());
    proxy.addLatency(ZERO);
    holder.close();

    assertThat(result(waiter).fencingToken()).isGreaterThan(holder.fencingToken());
  }

  @OnBothClients
  void aHolderWithNoChannelsStillHandsOverToAWaiterWhoHasThem(ClientKind client) throws Exception {
    LOCKS.applyTo(redis);
    Lease holder = take(open(client, url).lock("job"));

    assertInWithinTwoSeconds(holder, queueFor(open(client, redis.url()).lock("job"), redis));
  }

  @OnBothClients
  void aWaiterWhoseChannelsAreTakenAwayIsInWithinTwoSeconds(ClientKind client) throws Exception {
    DocumentedAcl.apply(redis, LOCKS, HAND_OVER);
    DistributedLock lock = open(client, url).lock("job");
    Lease holder = take(lock);
    Future<Lease> waiter = queueFor(lock, redis);

    redis.call("ACL", "SETUSER", "baton", "resetchannels");

    assertInWithinTwoSeconds(holder, waiter);
  }

  private static void assertInWithinTwoSeconds(Lease holder, Future<Lease> waiter)
      throws Exception {
    holder.close();
    long released = System.nanoTime();
    assertThat(result(waiter).fencingToken()).isGreaterThan(holder.fencingToken());
    assertThat(since(released)).isLessThan(ofSeconds(2));
  }

  @OnBothClients
  void everyCommandListedForLocksIsNeededAndIsNamedWhenMissing(ClientKind client) {
    assertThat(LOCKS.commands()).hasSizeGreaterThan(5);
    // TimeRefusedTest shows what happens without TIME.
    for (String missing : LOCKS.commands().stream().filter(c -> !c.equals("time")).toList()) {
      redis.call("FLUSHALL");
      DocumentedAcl.apply(redis, LOCKS);
      redis.call("ACL", "SETUSER", "baton", "-" + missing);

      try (LockStore store = client.store(url)) {
        assertThatThrownBy(() -> useEveryOperation(store), "without " + missing)
            .isInstanceOf(LockStoreException.class)
            .isNotInstanceOf(StoreUnavailableException.class)
            .hasMessageFindingMatch("(?i)('" + missing + "'|\\(in " + missing + "\\))");
      }
    }
  }

  private void useEveryOperation(LockStore store) {
    store.tryAcquire("job", "holder", LONG_LEASE);
    store.tryAcquire("job", "rival", LONG_LEASE);
    store.renew("job", "holder", LONG_LEASE);
    String counter = redis.list("KEYS", "*fence").get(0);
    redis.call("ZADD", counter.replace("fence", "queue1:job"), 1, "a-waiter-that-died");
    store.release("job", "holder");
  }

  @OnBothClients
  void theRightsForLocksCoverPassingOnLeavingAndAMinimumHold(ClientKind client) {
    DocumentedAcl.apply(redis, LOCKS);
    WaitQueue queue = queueBehindHolder(client.store(url));
    closing(new OtherWaiters(redis)).join("a", "b", "c");

    assertThat(queue.passOn("job", "holder")).isTrue();
    assertThat(queue.releaseAfter("job", "a", LONG_LEASE)).isTrue();
    assertThat(queue.place("job", "b", LONG_LEASE, 1, new Heard()).takeOrLeave().isGranted())
        .isFalse();
    assertThat(StoredQueue.owners(redis)).containsExactly("c");
    assertThat(queue.releaseAfter("job", "a", ofMillis(900))).isTrue();
  }

  @OnBothClients
  void theRightsForHandOverCoverTheLastPlaceAndTheWakeMessage(ClientKind client) {
    DocumentedAcl.apply(redis, LOCKS, HAND_OVER);
    WaitQueue queue = queueBehindHolder(client.store(url));
    OtherWaiters others = closing(new OtherWaiters(redis));
    others.join("a", "b", "c", "d");

    List.of("holder", "a", "b").forEach(owner -> queue.passOn("job", owner));
    queue.releaseAfter("job", "d", ofMillis(900));

    assertThat(others.told()).containsExactly("a granted", "b granted", "d granted", "c woken");
  }

  @OnBothClients
  void keysOutsideThePatternAreRefusedAtOnce(ClientKind client) {
    DocumentedAcl.apply(redis, LOCKS, HAND_OVER);
    DistributedLock lock = open(client, url + "?prefix=other:").lock("job");

    assertThatThrownBy(() -> result(waitFor(lock)))
        .cause()
        .isInstanceOf(LockStoreException.class)
        .hasMessageContaining("NOPERM")
        .hasMessageContaining("key");
  }

  @OnBothClients
  void infoIsAllThatTheEvictionWarningNeeds(ClientKind client) {
    redis.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    DocumentedAcl.apply(redis, LOCKS, EVICTION_WARNING);
    Warnings warnings = closing(new Warnings());

    warmUp(open(client, url));

    assertThat(warnings.containing(redis.address())).singleElement().asString().contains("evict");
  }
}
