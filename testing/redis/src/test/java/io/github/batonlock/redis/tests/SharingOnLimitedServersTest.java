package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.DocumentedAcl.HAND_OVER;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOCKS;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOGIN;
import static io.github.batonlock.redis.tests.DocumentedAcl.SHARING;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import java.util.List;
import java.util.concurrent.Future;

/** Sharing where Redis refuses something: rights, the time, memory, or any write. */
class SharingOnLimitedServersTest extends SharingFixture {
  private final String asBaton = "redis://" + LOGIN + redis.address();

  @OnBothClients
  void theDocumentedRightsAreEnoughWithoutTimeOrChannels(ClientKind client) throws Exception {
    DocumentedAcl.apply(redis, LOCKS, SHARING);
    redis.call("ACL", "SETUSER", "baton", "-time");
    DistributedLock lock = open(client, asBaton).lock("job");
    Lease reader = take(lock.shared());
    take(lock.sharedBy(2).holdAtLeast(ofMillis(100))).close();
    Future<Lease> writer = waitFor(lock);

    reader.confirm();
    assertThat(lock.holder()).isPresent();
    assertThat(writer).isNotDone();
    reader.close();

    assertThat(result(writer).fencingToken()).isGreaterThan(reader.fencingToken());
  }

  @OnBothClients
  void theRightsForHandOverAreEnoughToShare(ClientKind client) throws Exception {
    DocumentedAcl.apply(redis, LOCKS, HAND_OVER);
    DistributedLock lock = open(client, asBaton).lock("job");
    take(lock.shared());
    redis.call("DEL", StoredFormatTest.LOCK);
    Lease writer = take(lock);
    List<Future<Lease>> readers =
        List.of(queueFor(lock.shared(), redis), queueFor(lock.shared(), redis));

    writer.close();

    assertThat(sharers()).as("and not the one whose marker was lost").hasSize(2);
    result(readers.get(1)).confirm();
  }

  @OnBothClients
  void aUserWhoMayNotShareIsToldWhichRightIsMissing(ClientKind client) {
    DocumentedAcl.apply(redis, LOCKS);
    DistributedLock lock = open(client, asBaton).lock("job");

    assertThatThrownBy(lock.shared()::tryAcquire)
        .isInstanceOf(LockStoreException.class)
        .hasMessageContaining("ZADD");
    take(lock);
  }

  @OnBothClients
  void aUserWithTheLeastRightsWorksBesideOthersWhoShare(ClientKind client) throws Exception {
    LOCKS.applyTo(redis);
    LockStore least = closing(client.store(asBaton));
    assertThat(least.tryAcquire("job", "writer", LONG_LEASE).isGranted()).isTrue();
    DistributedLock lock = open(client, redis.url()).lock("job").shared();
    List<Future<Lease>> readers = List.of(queueFor(lock, redis), queueFor(lock, redis));

    assertThat(least.release("job", "writer")).isTrue();

    result(readers.get(0)).confirm();
    result(readers.get(1)).confirm();
    assertThat(least.tryAcquire("job", "next", LONG_LEASE).isGranted()).isFalse();
    assertThat(least.renew("job", "writer", LONG_LEASE)).isFalse();
    assertThat(queueOf(least).releaseAfter("job", "writer", LONG_LEASE)).isFalse();
    assertThat(least.release("job", "writer")).isFalse();
    String shown =
        least.ability(Inspection.class).orElseThrow().holder("job").orElseThrow().owner();
    assertThat(least.release("job", shown)).isTrue();
    assertThat(sharers()).hasSize(1).doesNotContain(shown);
  }

  @OnBothClients
  void readersDoNotStarveAWriterThatHasToPoll(ClientKind client) throws Exception {
    DocumentedAcl.apply(redis, LOCKS, HAND_OVER);
    redis.call("ACL", "SETUSER", "baton", "resetchannels");
    DistributedLock readers = open(client, asBaton).lock("job").shared();
    Lease reader = take(readers);
    Future<Lease> writer = waitFor(open(client, asBaton).lock("job"));

    await().alias("the writer claims its turn").until(() -> !readers.runIfFree(lease -> {}));
    reader.close();

    result(writer).close();
    readers.runWhenFree(PATIENCE, Lease::confirm);
  }

  @OnBothClients
  void aFullServerRefusesNewHoldersAndStillRenewsReleasesAndHandsOver(ClientKind client) {
    LockStore store = store(client);
    share(store, "a", 2);
    closing(new OtherWaiters(redis)).join("writer", "b/2");

    redis.call("CONFIG", "SET", "maxmemory", 1);

    assertThatThrownBy(() -> tryToShare(store, "c", LONG_LEASE, 2))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("OOM");
    assertThat(store.renew("job", "a", LONG_LEASE)).isTrue();
    assertThat(queueOf(store).releaseAfter("job", "a", LONG_LEASE)).isTrue();
    assertThat(store.release("job", "a")).isTrue();
    assertThat(store.release("job", "writer")).isTrue();
    assertThat(sharers()).containsExactly("b/2");
  }

  @OnBothClients
  void aReplicaDoesNotSayThatAHolderIsGone(ClientKind client) {
    share(store(client), "reader", ANY);
    RedisServer replica = closing(redis.startReplica());
    await().until(() -> ownerOf(replica, "job") != null);
    LockStore behind = closing(client.store(replica.url()));

    assertThatThrownBy(() -> behind.renew("job", "not-replicated-yet", LONG_LEASE))
        .hasMessageContaining("READONLY");
    assertThatThrownBy(() -> behind.release("job", "not-replicated-yet"))
        .hasMessageContaining("READONLY");
  }
}
