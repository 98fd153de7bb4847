package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.testing.Warnings;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The network between Baton and Redis misbehaves. */
class NetworkFaultsTest extends RedisFixture {
  private final RedisServer redis = redis();
  private final FaultProxy proxy = proxyTo(redis);

  @OnEveryClient
  void aHolderThatIsCutOffIsToldBeforeAnyoneElseGetsIn(ClientKind client) throws Exception {
    Locks locks = open(client, proxy.url());
    DistributedLock rival = open(client.other(), redis.url()).lock("job");
    warmUp(locks);
    // The request's time on the way is a head start for the listener's thread on a busy machine.
    proxy.addLatency(ofMillis(500));
    Lease lease = take(locks.lock("job").withLease(SHORT_LEASE));
    Future<LeaseLostException> loss = lossOf(lease);
    proxy.stall();

    try (Lease next = rival.acquire(PATIENCE)) {
      assertThat(loss).isDone();
      assertThat(lease.isValid()).isFalse();
      assertThat(result(loss).reason()).isEqualTo(Reason.NOT_RENEWED);
      assertThat(next.fencingToken()).isGreaterThan(lease.fencingToken());
    }
    proxy.heal();
  }

  @OnEveryClient
  void aLeaseSurvivesRefusedConnectionsAcrossARenewal(ClientKind client) throws Exception {
    assertLeaseSurvives(client, proxy::refuse);
  }

  @OnEveryClient
  void aLeaseSurvivesSilenceAcrossARenewal(ClientKind client) throws Exception {
    assertLeaseSurvives(client, proxy::stall);
  }

  @OnEveryClient
  void aLeaseSurvivesItsConnectionGoingSilentForGood(ClientKind client) throws Exception {
    assertLeaseSurvives(client, proxy::blackHole);
  }

  private void assertLeaseSurvives(ClientKind client, Runnable outage) throws Exception {
    Lease lease =
        take(open(client, proxy.url() + "?timeout=1s").lock("job").withLease(ofSeconds(6)));
    Object owner = ownerOf(redis, "job");
    outage.run();
    Thread.sleep(2_500); // The first renewal is due after 2 s.
    proxy.heal();
    Thread.sleep(4_000);

    lease.ensureValid();
    assertThat(ownerOf(redis, "job")).isEqualTo(owner);
    long left = redis.number("PTTL", "lock:job");
    await().until(() -> redis.number("PTTL", "lock:job") > Math.min(left, 5_000));
  }

  @OnEveryClient
  void anAcquireWhoseReplyIsLostIsNeverBusyAndLeavesNoOrphan(ClientKind client) {
    Locks locks = open(client, proxy.url());
    warmUp(locks);
    proxy.loseNextReplyTo("lock:job");

    try {
      assertThat(take(locks.lock("job")).release()).isTrue();
    } catch (StoreUnavailableException alsoRight) {
      assertThat(alsoRight).hasMessageContaining(":" + proxy.port());
    }

    assertThat(proxy.caught()).isEqualTo(1);
    await().until(() -> ownerOf(redis, "job") == null);
  }

  @OnEveryClient
  void anAcquireThatNeverGetsAReplyThrowsAndIsCleanedUp(ClientKind client) {
    Locks locks = open(client, proxy.url());
    warmUp(locks);
    Monitor monitor = closing(new Monitor(redis));
    proxy.loseReplies();

    assertThatThrownBy(locks.lock("job")::tryAcquire).isInstanceOf(StoreUnavailableException.class);

    assertThat(monitor.commands()).anyMatch(line -> line.startsWith("lua SET lock:job"));
    proxy.heal();
    await().until(() -> ownerOf(redis, "job") == null);
  }

  @OnEveryClient
  void aFailedFirstRequestNeverFreesTheLeaseThatALaterOneGets(ClientKind client) throws Exception {
    CountDownLatch failed = new CountDownLatch(1);
    LockListener listener =
        new LockListener() {
          @Override
          public void onStoreFailure(String name, LockStoreException failure) {
            failed.countDown();
          }
        };
    Locks locks = open(client.at(proxy.url()).listener(listener));
    warmUp(locks);
    proxy.loseReplies();
    Future<Lease> waiter = waitFor(locks.lock("job").withLease(SHORT_LEASE));
    assertThat(failed.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    proxy.heal();

    Lease lease = result(waiter);
    Object owner = ownerOf(redis, "job");
    assertRenewed(lease);
    assertThat(ownerOf(redis, "job")).isNotNull().isEqualTo(owner);
  }

  @OnEveryClient
  void aReleaseWhoseReplyIsLostNeitherThrowsNorTouchesTheNextHolder(ClientKind client)
      throws Exception {
    Locks locks = open(client, proxy.url());
    warmUp(locks);
    Lease lease = take(locks.lock("job"));
    Future<Lease> next =
        queueFor(open(client, redis.url()).lock("job").withLease(SHORT_LEASE), redis);
    proxy.loseNextReplyTo("lock:job");

    lease.close();

    assertThat(proxy.caught()).isEqualTo(1);
    assertRenewed(result(next));
    assertThat(lease.release()).isTrue();
  }

  @OnEveryClient
  void aReleaseThatIsLostOnTheWayStillFreesTheLock(ClientKind client) {
    Lease lease = take(open(client, proxy.url()).lock("job"));
    proxy.loseNextRequest("lock:job");

    lease.close();

    assertThat(proxy.caught()).isEqualTo(1);
    await().until(() -> ownerOf(redis, "job") == null);
  }

  @OnEveryClient
  void aSilentRedisFailsAWaitWithinTheWaitAndOneTimeout(ClientKind client) {
    Locks connected = open(client, redis.url());
    warmUp(connected);
    redis.freeze();
    Locks neverConnected = open(client, redis.url());

    for (Locks locks : List.of(connected, connected, neverConnected)) {
      long start = System.nanoTime();
      assertThatThrownBy(() -> locks.lock("job").tryAcquire(ofMillis(500)))
          .isInstanceOf(StoreUnavailableException.class);
      assertThat(since(start)).isLessThan(ofMillis(500 + 2_000).plus(SCHEDULING));
    }
    redis.thaw();
  }

  @OnEveryClient
  void theCallAfterARestartSucceeds(ClientKind client) throws Exception {
    assertNextCallSucceeds(open(client, redis.url()), redis::restart);
  }

  @OnEveryClient
  void theCallAfterRedisClosedIdleConnectionsSucceeds(ClientKind client) throws Exception {
    assertNextCallSucceeds(
        open(client, redis.url()),
        () -> {
          redis.call("CONFIG", "SET", "timeout", 1);
          await().until(() -> redis.info("connected_clients").equals("1"));
        });
  }

  @OnEveryClient
  void theCallAfterANatForgotIdleConnectionsSucceeds(ClientKind client) throws Exception {
    assertNextCallSucceeds(open(client, proxy.url()), proxy::blackHole);
  }

  @OnBothClients
  void aJobRunsThoughAForgottenConnectionTookAsLongAsItsLease(ClientKind client) {
    Locks locks = open(client, proxy.url());
    warmUp(locks);
    proxy.blackHole();

    assertThat(locks.lock("job").withLease(ofSeconds(1)).runIfFree(Lease::ensureValid)).isTrue();
  }

  private void assertNextCallSucceeds(Locks locks, Runnable whileIdle) throws Exception {
    // Overlapping calls fill the pool with connections, so a retry on the next pooled one would
    // fail too.
    redis.call("CLIENT", "PAUSE", 200);
    List<Future<Boolean>> calls =
        IntStream.range(0, 6)
            .mapToObj(i -> inBackground(() -> locks.lock("day-" + i).runIfFree(lease -> {})))
            .toList();
    for (Future<Boolean> call : calls) {
      assertThat(result(call)).isTrue();
    }

    whileIdle.run();

    assertThat(locks.lock("nightly").runIfFree(Lease::ensureValid)).isTrue();
    assertThat(ownerOf(redis, "nightly")).isNull();
  }

  @OnEveryClient
  void aWaiterWhoseSubscriptionIsClosedIsInWithinTwoSeconds(ClientKind client) throws Exception {
    assertWaiterOutlivesSubscription(client, () -> redis.call("CLIENT", "KILL", "TYPE", "pubsub"));
  }

  @OnEveryClient
  void aWaiterWhoseSubscriptionGoesSilentIsInWithinTwoSeconds(ClientKind client) throws Exception {
    assertWaiterOutlivesSubscription(client, proxy::blackHoleSubscribers);
  }

  private void assertWaiterOutlivesSubscription(ClientKind client, Runnable death)
      throws Exception {
    DistributedLock elsewhere = open(client, redis.url()).lock("job");
    Lease holder = take(elsewhere);
    DistributedLock lock = open(client, proxy.url()).lock("job");
    Future<Lease> waiter = queueFor(lock, redis);
    List<String> dead = subscribers();
    assertThat(dead).hasSize(1);

    death.run();
    holder.close();
    long released = System.nanoTime();

    Lease second = result(waiter);
    assertThat(since(released)).isLessThan(ofSeconds(2));
    second.close();
    Lease again = take(elsewhere);
    Future<Lease> third = queueFor(lock, redis);
    await().alias("a new subscription").until(() -> !dead.containsAll(subscribers()));
    again.close();
    assertThat(result(third).fencingToken()).isGreaterThan(again.fencingToken());
  }

  private List<String> subscribers() {
    return redis
        .text("CLIENT", "LIST", "TYPE", "pubsub")
        .lines()
        .map(l -> l.split(" ", 2)[0])
        .toList();
  }

  @OnEveryClient
  void anUnreachableRedisIsAnExceptionAndNeverBusyAndIsTriedAgain(ClientKind client) {
    redis.kill();
    Warnings warnings = closing(new Warnings());
    DistributedLock lock = open(client, redis.url()).lock("job");

    assertThat(warnings.containing(redis.address())).hasSize(1);
    assertThatThrownBy(lock::tryAcquire)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining(redis.address());
    assertThatThrownBy(() -> lock.tryAcquire(ofMillis(200))).isInstanceOf(LockStoreException.class);
    assertThatThrownBy(() -> lock.runIfFree(lease -> {})).isInstanceOf(LockStoreException.class);
    assertThatThrownBy(lock::holder).isInstanceOf(LockStoreException.class);

    redis.restart();
    assertThat(lock.runIfFree(Lease::ensureValid)).isTrue();
  }
}
