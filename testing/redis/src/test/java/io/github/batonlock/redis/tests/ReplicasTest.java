package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** With {@code replicas=N}, only what the replicas have counts. */
class ReplicasTest extends RedisFixture {
  private final RedisServer master = redis();
  private final RedisServer replica = closing(master.startReplica());
  private final String url = master.url() + "?replicas=1";

  @OnBothClients
  void anAcquireThatNoReplicaConfirmsThrowsAndLeavesNothing(ClientKind client) {
    DistributedLock lock = open(client, url).lock("job");
    try (Lease lease = take(lock)) {
      assertThat(ownerOf(replica, "job")).isNotNull();
    }
    replica.freeze();

    assertThatThrownBy(lock::tryAcquire)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("0 of 1 replicas");
    await().until(() -> ownerOf(master, "job") == null);
  }

  @OnBothClients
  void aWaiterThatNoReplicaConfirmsDoesNotMakeTheOutageLookBusy(ClientKind client) {
    DistributedLock lock = open(client, url).lock("job");
    replica.kill();
    await().until(() -> master.info("connected_slaves").equals("0"));
    Future<Lease> waiter = waitFor(open(client, url).lock("job"));
    await().until(() -> ownerOf(master, "job") != null);

    assertThatThrownBy(lock::tryAcquire).isInstanceOf(StoreUnavailableException.class);
    assertThat(waiter).isNotDone();
  }

  /**
   * From Redis 7.2, WAIT returns at once on a connection that has written nothing, and counts a
   * frozen replica. So each call here has a new store.
   */
  @OnBothClients
  void noKindOfAcquireIsToldBusyWhileTheReplicaIsFrozen(ClientKind client) {
    replica.freeze();
    master.call("SET", "lock:job", "written by another program, so there is no counter");
    assertUnconfirmed(client, store -> store.tryAcquire("job", "rival", LONG_LEASE));
    assertThat(master.list("KEYS", "*")).containsExactly("lock:job");
    master.call("DEL", "lock:job");

    assertUnconfirmed(client, store -> store.tryAcquire("job", "first", LONG_LEASE));
    assertUnconfirmed(client, store -> store.tryAcquire("job", "rival", LONG_LEASE));
    assertUnconfirmed(client, store -> placeOfRival(store).takeOrLeave());
    assertUnconfirmed(client, store -> placeOfRival(store).ask(1));
    assertUnconfirmed(client, store -> store.tryAcquire("job", "first", LONG_LEASE));
    assertUnconfirmed(client, store -> store.renew("job", "first", LONG_LEASE));
    master.call("ACL", "SETUSER", "default", "-subscribe");
    assertUnconfirmed(client, store -> placeOfRival(store).ask(1));
  }

  private void assertUnconfirmed(ClientKind client, Consumer<LockStore> call) {
    try (LockStore store = client.store(url)) {
      assertThatThrownBy(() -> call.accept(store))
          .isInstanceOf(StoreUnavailableException.class)
          .hasMessageContaining("0 of 1 replicas");
    }
  }

  private static WaitQueue.Place placeOfRival(LockStore store) {
    return store
        .ability(WaitQueue.class)
        .orElseThrow()
        .place("job", "rival", LONG_LEASE, 1, new Heard());
  }

  @OnBothClients
  void aRenewalThatNoReplicaConfirmsDoesNotExtendTheLease(ClientKind client) throws Exception {
    Lease lease = take(open(client, url).lock("job").withLease(SHORT_LEASE));
    replica.freeze();

    assertThat(result(lossOf(lease)).reason()).isEqualTo(Reason.NOT_RENEWED);
  }

  @OnBothClients
  void aHandedOverLockIsNotUsedUntilAReplicaHasIt(ClientKind client) throws Exception {
    DistributedLock lock = open(client, url).lock("job");
    Lease holder = take(lock);
    Future<Lease> waiter = queueFor(lock, master);
    replica.freeze();

    holder.close();

    long waits = calls(master, "wait");
    await().until(() -> calls(master, "wait") > waits + 1);
    assertThat(waiter).isNotDone();
    replica.thaw();
    assertThat(result(waiter).isValid()).isTrue();
    assertThat(ownerOf(replica, "job")).isEqualTo(ownerOf(master, "job"));
  }
}
