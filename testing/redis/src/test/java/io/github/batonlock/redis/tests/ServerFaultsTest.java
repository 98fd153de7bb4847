package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.testing.Warnings;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** One Redis forgets, restarts, fills up, or holds what Baton did not write. */
class ServerFaultsTest extends RedisFixture {
  @OnBothClients
  void theHolderOfADeletedFlushedOrEvictedKeyIsToldAtItsNextRenewal(ClientKind client)
      throws Exception {
    RedisServer redis = redis();
    DistributedLock lock = open(client, redis.url()).lock("job").withLease(SHORT_LEASE);
    Runnable evict =
        () -> {
          redis.call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
          redis.call("CONFIG", "SET", "maxmemory", 1);
        };
    for (Runnable removal :
        List.<Runnable>of(
            () -> redis.call("DEL", "lock:job"), () -> redis.call("FLUSHALL"), evict)) {
      Lease lease = take(lock);
      removal.run();

      assertThat(result(lossOf(lease)).reason()).isEqualTo(Reason.GONE);
      assertThat(ownerOf(redis, "job")).isNull();
    }
    assertThat(redis.info("evicted_keys")).isNotEqualTo("0");
  }

  @OnBothClients
  void theHolderOfADeletedKeyIsToldByClose(ClientKind client) {
    RedisServer redis = redis();
    Locks locks = open(client, redis.url());
    Lease first = take(locks.lock("job"));
    redis.call("DEL", "lock:job");
    Lease second = take(locks.lock("job"));

    assertThatThrownBy(first::close).isInstanceOf(LeaseLostException.class);
    assertThat(second.release()).isTrue();
  }

  @OnBothClients
  void tokensStillRiseAfterRedisRestartsEmpty(ClientKind client) throws Exception {
    RedisServer redis = redis();
    DistributedLock lock = open(client, redis.url()).lock("job").withLease(SHORT_LEASE);
    Lease before = take(lock);
    Future<Lease> waiter = queueFor(lock, redis);

    redis.restartEmpty();

    Lease after = result(waiter);
    assertThat(after.fencingToken()).isGreaterThan(before.fencingToken());
    assertThat(result(lossOf(before)).reason()).isEqualTo(Reason.GONE);
    Future<Lease> next = queueFor(open(client, redis.url()).lock("job"), redis);
    after.close();
    assertThat(result(next).fencingToken()).isGreaterThan(after.fencingToken());
  }

  @OnBothClients
  void aWaiterThatLeftIsNotHandedTheLockWhenAnOlderSnapshotBringsItBack(ClientKind client)
      throws Exception {
    RedisServer redis = redis();
    DistributedLock lock = open(client, redis.url()).lock("job");
    Lease holder = take(lock);
    Future<Lease> gone = queueFor(lock, redis);
    String goneOwner = redis.list("HKEYS", redis.list("KEYS", "*places1:job").get(0)).get(0);
    redis.call("SAVE");
    gone.cancel(true);
    await().until(() -> StoredQueue.waiters(redis, "job") == 0);
    redis.kill();
    redis.restart();
    Future<Lease> next = queueFor(lock, redis);

    holder.close();

    assertThat(ownerOf(redis, "job")).isNotEqualTo(goneOwner);
    assertThat(result(next).isValid()).isTrue();
  }

  @OnBothClients
  void everyOperationWorksAfterScriptFlush(ClientKind client) throws Exception {
    RedisServer redis = redis();
    DistributedLock lock = open(client, redis.url()).lock("job").withLease(SHORT_LEASE);
    Lease first = take(lock);
    redis.call("SCRIPT", "FLUSH");
    assertRenewed(first);
    redis.call("SCRIPT", "FLUSH");
    assertThat(lock.holder()).isPresent();
    redis.call("SCRIPT", "FLUSH");
    first.close();
    assertThat(ownerOf(redis, "job")).isNull();
    redis.call("SCRIPT", "FLUSH");
    assertThat(take(lock).fencingToken()).isGreaterThan(first.fencingToken());
  }

  @OnBothClients
  void callsFollowAnAddressToTheNewMasterWhenTheOldOneAnswersReadonly(ClientKind client)
      throws Exception {
    RedisServer old = redis();
    RedisServer promoted = closing(old.startReplica());
    FaultProxy address = proxyTo(old);
    Locks locks = open(client, address.url());
    Lease lease = take(locks.lock("job").withLease(SHORT_LEASE));
    promoted.awaitReplicating(old);

    promoted.call("REPLICAOF", "NO", "ONE");
    address.redirectTo(promoted);
    old.call("REPLICAOF", promoted.host(), promoted.port());

    try (Lease another = locks.lock("another").acquire(ofSeconds(5))) {
      assertThat(ownerOf(promoted, "another")).isNotNull();
    }
    assertRenewed(lease);
  }

  @OnBothClients
  void aFullServerRefusesAcquiresAndStillRenewsAndReleases(ClientKind client) throws Exception {
    RedisServer redis = redis();
    Locks locks = open(client, redis.url());
    Lease alone = take(locks.lock("alone").withLease(SHORT_LEASE));
    Lease awaited = take(locks.lock("awaited"));
    Object holder = ownerOf(redis, "awaited");
    var unused = queueFor(open(client, redis.url()).lock("awaited"), redis);

    redis.call("CONFIG", "SET", "maxmemory", 1);

    awaited.close();
    assertThat(ownerOf(redis, "awaited")).isNotEqualTo(holder);
    assertThatThrownBy(locks.lock("job")::tryAcquire)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("OOM");
    assertThat(ownerOf(redis, "job")).isNull();
    assertRenewed(alone);
    alone.close();
    assertThat(ownerOf(redis, "alone")).isNull();
  }

  @OnBothClients
  void aLoadingServerFailsATryAndAWaitRidesItOut(ClientKind client) throws Exception {
    RedisServer redis = redis("key-load-delay 150000", "rdbcompression no");
    // A loading server answers once in every 2 MB.
    redis.call("EVAL", "for i = 1, 80 do redis.call('SETRANGE', i, 1100000, 'x') end", 0);
    DistributedLock lock = open(client, redis.url() + "?timeout=10s").lock("job");
    redis.stop();
    Future<?> restart = inBackground(Executors.callable(redis::restart));
    await().ignoreExceptions().until(() -> redis.info("loading").equals("1"));

    assertThatThrownBy(lock::tryAcquire)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("LOADING");

    Future<Lease> waiter = waitFor(lock);
    restart.get();
    assertThat(result(waiter).isValid()).isTrue();
  }

  @OnBothClients
  void aServerBusyWithAScriptFailsATryAndAWaitRidesItOut(ClientKind client) throws Exception {
    RedisServer redis = redis("lua-time-limit 10");
    DistributedLock lock = open(client, redis.url()).lock("job");
    closing(redis.admin()).send("EVAL", "while true do end", 0);
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> redis.call("PING")).isInstanceOf(Admin.ErrorReply.class));

    assertThatThrownBy(lock::tryAcquire)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("BUSY");

    Future<Lease> waiter = waitFor(lock);
    redis.call("SCRIPT", "KILL");
    assertThat(result(waiter).isValid()).isTrue();
  }

  @OnBothClients
  void aPolicyThatMayEvictLocksGetsOneWarning(ClientKind client) {
    RedisServer evicting = redis("maxmemory 100mb", "maxmemory-policy volatile-lru");
    RedisServer safe = redis("maxmemory 100mb", "maxmemory-policy noeviction");
    Warnings warnings = closing(new Warnings());

    for (RedisServer redis : List.of(evicting, safe)) {
      Locks locks = open(client, redis.url());
      warmUp(locks);
      redis.call("CLIENT", "KILL", "USER", "default");
      warmUp(locks);
    }

    assertThat(warnings.containing(evicting.address()))
        .singleElement()
        .asString()
        .contains("maxmemory-policy", "volatile-lru", "noeviction");
    assertThat(warnings.containing(safe.address())).isEmpty();
  }

  @OnBothClients
  void aForeignKeyOfAnyTypeIsBusyAndIsNotPolledHotly(ClientKind client) throws Exception {
    RedisServer redis = redis();
    redis.call("HSET", "lock:hash", "field", "value");
    redis.call("SET", "lock:string", "for ever");
    Locks locks = open(client, redis.url());

    for (String name : List.of("hash", "string")) {
      DistributedLock lock = locks.lock(name);
      long before = scriptCalls(redis);
      assertThat(lock.tryAcquire()).isEmpty();
      assertThat(lock.tryAcquire(ofSeconds(1))).isEmpty();
      assertThat(scriptCalls(redis) - before).isLessThan(20);
      assertThat(lock.holder().orElseThrow().remaining()).isEmpty();
      assertThat(redis.number("PTTL", "lock:" + name)).isEqualTo(-1);
    }
    assertThat(redis.call("HGET", "lock:hash", "field")).isEqualTo("value");
    assertThat(ownerOf(redis, "string")).isEqualTo("for ever");
  }

  @OnBothClients
  void aHolderWhoseKeyBecomesAHashIsToldAndLeavesItAlone(ClientKind client) throws Exception {
    RedisServer redis = redis();
    Locks locks = open(client, redis.url());
    Lease renewing = take(locks.lock("a").withLease(SHORT_LEASE));
    Lease releasing = take(locks.lock("b"));
    for (String key : List.of("lock:a", "lock:b")) {
      redis.call("HSET", "new", "field", "value");
      redis.call("RENAME", "new", key);
    }

    assertThat(releasing.release()).isFalse();
    assertThat(result(lossOf(renewing)).reason()).isEqualTo(Reason.GONE);
    assertThat(redis.number("PTTL", "lock:a")).isEqualTo(-1);
    assertThat(redis.number("PTTL", "lock:b")).isEqualTo(-1);
  }
}
