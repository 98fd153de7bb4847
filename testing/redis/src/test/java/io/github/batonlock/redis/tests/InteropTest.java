package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Holder;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import java.util.concurrent.Future;

/** Baton beside the other client, and beside hand-written locks. */
class InteropTest extends RedisFixture {
  private final RedisServer redis = redis();

  @OnBothClients
  void theTwoClientsExcludeEachOtherAndHandOverToEachOther(ClientKind client) throws Exception {
    Lease lease = take(open(client, redis.url()).lock("jöb 🔒"));
    DistributedLock other = open(client.other(), redis.url()).lock("jöb 🔒");

    assertThat(other.tryAcquire()).isEmpty();
    Future<Lease> waiter = queueFor(other, redis);
    lease.close();

    assertThat(ownerOf(redis, "jöb 🔒")).isNotNull();
    assertThat(result(waiter).fencingToken()).isGreaterThan(lease.fencingToken());
  }

  @OnBothClients
  void withAnEmptyPrefixBatonAndAHandWrittenLockExcludeEachOther(ClientKind client)
      throws Exception {
    DistributedLock lock = open(client, redis.url() + "?prefix=").lock("job");

    try (Lease lease = take(lock)) {
      assertThat(redis.call("SET", "job", "mine", "NX", "EX", 30)).isNull();
    }
    assertThat(redis.call("SET", "job", "mine", "NX", "EX", 30)).isEqualTo("OK");
    assertThat(lock.tryAcquire()).isEmpty();
    assertThat(lock.holder().map(Holder::owner)).contains("mine");

    long before = scriptCalls(redis);
    Future<Lease> waiter = waitFor(lock);
    await().until(() -> scriptCalls(redis) > before);
    assertThat(redis.call("GET", "job")).isEqualTo("mine");
    redis.call("DEL", "job");
    assertThat(result(waiter).isValid()).isTrue();
  }

  @OnBothClients
  void acquiringIsOneRequestAndReleasingIsOne(ClientKind client) throws Exception {
    Locks locks = open(client, redis.url() + PATIENT);
    locks.lock("warm-up").acquire(PATIENCE).close();
    assertThat(redis.list("PUBSUB", "CHANNELS")).hasSize(1);
    Monitor monitor = closing(new Monitor(redis));

    Lease tried = take(locks.lock("job"));
    assertThat(monitor.requests()).hasSize(1);
    assertThat(locks.lock("job").tryAcquire()).isEmpty();
    assertThat(monitor.requests()).hasSize(1);
    tried.close();
    assertThat(monitor.requests()).hasSize(1);

    locks.lock("job").acquire(PATIENCE).close();
    assertThat(monitor.requests()).hasSize(2);
  }

  @OnBothClients
  void forcingAReleaseFreesOnlyTheHolderThatWasSeen(ClientKind client) {
    DistributedLock lock = open(client, redis.url()).lock("job");
    DistributedLock onCall = open(client.other(), redis.url()).lock("job");
    Lease first = take(lock);
    Holder seen = onCall.holder().orElseThrow();

    assertThat(onCall.forceRelease(seen)).isTrue();
    Lease second = take(lock);
    assertThat(onCall.forceRelease(seen)).isFalse();

    assertThat(first.release()).isFalse();
    assertThat(second.release()).isTrue();
  }
}
