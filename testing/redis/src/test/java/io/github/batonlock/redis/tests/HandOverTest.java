package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;

/** The queue on one server. {@link DeploymentsTest} checks its order and cost everywhere. */
class HandOverTest extends RedisFixture {
  private final RedisServer redis = redis();

  @OnBothClients
  void aReleaseWritesTheWaiterInSoThatNoNewcomerPassesIt(ClientKind client) throws Exception {
    Locks locks = open(client, redis.url());
    Lease holder = take(locks.lock("job"));
    Future<Lease> waiter = queueFor(open(client, redis.url()).lock("job"), redis);
    Monitor monitor = closing(new Monitor(redis));

    holder.close();

    assertThat(locks.lock("job").tryAcquire()).isEmpty();
    assertThat(monitor.commands().stream().map(line -> line.replaceFirst("(lock:\\w+).*", "$1")))
        .containsSubsequence("lua SET lock:job", "lua PUBLISH lock:grants");
    assertThat(result(waiter).isValid()).isTrue();
  }

  @OnBothClients
  void aGrantForTheReleasersOwnClientComesInTheReply(ClientKind client) {
    LockStore store = client.store(redis.url() + PATIENT);
    Heard heard = new Heard();
    queueBehindHolder(store).place("job", "waiter", LONG_LEASE, 1, heard).ask(1);
    Monitor monitor = closing(new Monitor(redis));

    assertThat(store.release("job", "holder")).isTrue();

    assertThat(heard.grants).hasValue(1);
    assertThat(ownerOf(redis, "job")).isEqualTo("waiter");
    assertThat(monitor.commands()).noneMatch(line -> line.startsWith("lua PUBLISH"));
  }

  @OnBothClients
  void aGrantInAReplyThatIsLostIsFoundByAsking(ClientKind client) throws Exception {
    FaultProxy proxy = proxyTo(redis);
    DistributedLock lock = open(client, proxy.url() + PATIENT).lock("job");
    Lease holder = take(lock);
    Future<Lease> waiter = queueFor(lock, redis);
    proxy.loseNextReplyTo("holders1:job"); // Only a release has that key.

    holder.close();

    assertThat(proxy.caught()).isOne();
    assertThat(result(waiter).fencingToken()).isGreaterThan(holder.fencingToken());
  }

  /** JVMs that are restored from one snapshot have the same channel until then. */
  @OnBothClients
  void aClientDrawsANewChannelWhenItSubscribes(ClientKind client) {
    DistributedLock lock = open(client, redis.url() + PATIENT).lock("job");
    Monitor monitor = closing(new Monitor(redis));
    take(lock).close();
    String release = monitor.requests().stream().reduce((first, last) -> last).orElseThrow();
    take(lock);

    var unused = queueFor(lock, redis);

    assertThat(release.substring(release.lastIndexOf(' ') + 1))
        .startsWith("lock:grants:")
        .isNotIn(redis.list("PUBSUB", "CHANNELS"));
  }

  @OnBothClients
  void aShortGrantThatIsKeptGrowsToTheFullLease(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url()).lock("job");
    Lease holder = take(lock);
    Future<Lease> waiter = queueFor(lock, redis);

    holder.close();

    Lease lease = result(waiter);
    await().until(() -> redis.number("PTTL", "lock:job") > LONG_LEASE.minus(PATIENCE).toMillis());
    lease.ensureValid();
  }

  @OnBothClients
  void aWaiterThatGivesUpLeavesTheQueueAndNoKey(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url() + PATIENT).lock("job");
    Lease holder = take(lock);

    assertThat(result(inBackground(() -> lock.tryAcquire(ofMillis(300))))).isEmpty();

    await().until(() -> StoredQueue.waiters(redis, "job") == 0);
    holder.close();
    assertThat(redis.list("KEYS", "*")).singleElement().asString().endsWith("}fence");
  }

  @OnBothClients
  void waitersKeepTheirOrderForLongerThanAPlaceLasts(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url()).lock("job");
    Lease holder = take(lock);
    List<Future<Lease>> waiters =
        List.of(queueFor(lock, redis), queueFor(lock, redis), queueFor(lock, redis));
    Thread.sleep(4_500);

    holder.close();

    for (Future<Lease> waiter : waiters) {
      result(waiter).close();
    }
  }

  @OnBothClients
  void aWaiterBehindAMinimumHoldIsInWhenItEnds(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url()).lock("job");
    long start = System.nanoTime();
    Lease holder = take(lock.holdAtLeast(ofSeconds(2)));
    Future<Lease> waiter = queueFor(lock, redis);

    holder.close();

    assertThat(result(waiter).isValid()).isTrue();
    assertThat(since(start)).isBetween(ofSeconds(2), ofSeconds(3).plus(SCHEDULING));
  }

  @OnBothClients
  void aWaiterBehindAShortMinimumHoldIsWokenAheadOfItsNextRequest(ClientKind client) {
    DistributedLock lock = open(client, redis.url()).lock("job");
    Monitor monitor = closing(new Monitor(redis));
    Duration soonestNextRequest = WaitQueue.ASK_EVERY.multipliedBy(3).dividedBy(4);

    // A round in which the machine stalls shows nothing. Without the wake, no round can succeed.
    await()
        .until(
            () -> {
              Lease holder = take(lock.holdAtLeast(ofMillis(100)));
              long start = System.nanoTime();
              Future<Lease> waiter = queueFor(lock, redis);
              holder.close();
              result(waiter).close();
              boolean early = since(start).compareTo(soonestNextRequest) < 0;
              return monitor.commands().stream().anyMatch(c -> c.matches("lua PUBLISH .* 0 0"))
                  && early;
            });
  }

  @OnBothClients
  void withHandoverOffWaitersPollAndAReleaseLeavesTheLockToAnyone(ClientKind client)
      throws Exception {
    DistributedLock lock = open(client, redis.url() + "?handover=false").lock("job");
    Lease holder = take(lock);
    Future<Lease> waiter = waitFor(lock);
    await().until(() -> scriptCalls(redis) > 3);

    holder.close();
    long released = System.nanoTime();

    assertThat(result(waiter).fencingToken()).isGreaterThan(holder.fencingToken());
    assertThat(since(released)).isLessThan(ofSeconds(2));
    assertThat(List.of("subscribe", "publish", "zadd"))
        .allSatisfy(command -> assertThat(calls(redis, command)).as(command).isZero());
  }
}
