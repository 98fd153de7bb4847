package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.Cluster;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.SentinelSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** A master is replaced. A failover takes seconds, so all the clients live through each at once. */
class FailoverTest extends RedisFixture {
  /** Outlasts an election on a busy machine, and is still renewed within a test's patience. */
  private static final Duration LEASE = ofSeconds(24);

  /** All names share a slot, and so a master. */
  private static final String KEY = "lock:{shard}";

  private record Witness(Locks locks, String stem, Lease kept, Future<Lease> waiter) {}

  @Test
  void sentinelsSwitchWhileTheOldMasterStillTakesWrites() throws Exception {
    SentinelSet set = closing(SentinelSet.start());
    assertFailover(set.url(), set.master(), set.replica(), true, set::failover);
  }

  @Test
  void sentinelsReplaceAMasterThatCrashed() throws Exception {
    SentinelSet set = closing(SentinelSet.start());
    assertFailover(set.url(), set.master(), set.replica(), true, set::crashMaster);
  }

  @Test
  void aClusterMasterHandsOverToItsReplica() throws Exception {
    Cluster cluster = closing(Cluster.start());
    RedisServer old = cluster.masterOf(KEY);
    assertFailover(cluster.url(), old, cluster.partnerOf(old), false, () -> cluster.failover(old));
  }

  @Test
  void aClusterReplacesAMasterThatCrashed() throws Exception {
    Cluster cluster = closing(Cluster.start());
    RedisServer old = cluster.masterOf(KEY);
    assertFailover(cluster.url(), old, cluster.partnerOf(old), true, () -> cluster.crash(old));
  }

  @Test
  void aClusterReplacesAMasterThatFroze() throws Exception {
    Cluster cluster = closing(Cluster.start());
    RedisServer old = cluster.masterOf(KEY);
    RedisServer replica = cluster.partnerOf(old);
    assertFailover(
        cluster.url(),
        old,
        replica,
        true,
        () -> {
          old.freeze();
          await().until(replica::isMaster);
          return replica;
        });
  }

  private void assertFailover(
      String url,
      RedisServer old,
      RedisServer replica,
      boolean losesWrites,
      Supplier<RedisServer> failover)
      throws Exception {
    List<Witness> witnesses = new ArrayList<>();
    for (ClientKind client : ClientKind.values()) {
      Locks locks = open(client, url);
      String stem = "{shard}" + client + "-";
      Lease kept = take(open(client, url).lock(stem + "kept").withLease(LEASE));
      witnesses.add(new Witness(locks, stem, kept, queueFor(locks.lock(kept.name()), old)));
    }
    replica.awaitReplicating(old);
    List<Lease> unreplicated = new ArrayList<>();
    if (losesWrites) {
      old.call("ACL", "SETUSER", Admin.USER, "-psync", "-sync");
      old.call("CLIENT", "KILL", "TYPE", "replica");
      witnesses.forEach(
          w -> unreplicated.add(take(w.locks.lock(w.stem + "lost").withLease(LEASE))));
    }

    RedisServer promoted = failover.get();

    assertThat(promoted).isSameAs(replica);
    List<Future<Duration>> moves = new ArrayList<>();
    witnesses.forEach(witness -> moves.add(inBackground(() -> timeToReach(promoted, witness))));
    for (int i = 0; i < moves.size(); i++) {
      assertThat(result(moves.get(i))).as(witnesses.get(i).stem).isLessThan(ofSeconds(6));
    }
    for (Lease lease : unreplicated) {
      assertThat(result(lossOf(lease)).reason()).as(lease.name()).isEqualTo(Reason.GONE);
    }
    for (Witness witness : witnesses) {
      assertThat(witness.waiter).as(witness.stem).isNotDone();
      witness.kept.close();
      Lease next = result(witness.waiter);
      assertThat(next.fencingToken()).isGreaterThan(witness.kept.fencingToken());
      assertThat(ownerOf(promoted, next.name())).isNotNull();
    }
  }

  private static Duration timeToReach(RedisServer promoted, Witness witness) {
    long start = System.nanoTime();
    String name = witness.stem + "probe";
    await()
        .ignoreExceptions()
        .until(
            () -> {
              try (Lease lease = witness.locks.lock(name).acquire(ofSeconds(1))) {
                return ownerOf(promoted, name) != null;
              }
            });
    return since(start);
  }

  @Test
  void oneSentinelIsEnoughToFindTheMaster() {
    SentinelSet set = closing(SentinelSet.start());
    set.sentinels().get(0).kill();
    set.sentinels().get(1).kill();

    for (ClientKind client : ClientKind.values()) {
      take(open(client, set.url()).lock(client.name()));
      assertThat(ownerOf(set.master(), client.name())).isNotNull();
    }
  }

  @Test
  void aWrongSentinelPasswordOrMasterNameFailsTheOpen() {
    String url = closing(SentinelSet.start()).url();

    for (ClientKind client : List.of(ClientKind.JEDIS, ClientKind.LETTUCE)) {
      assertThatThrownBy(() -> open(client, url.replace(SentinelSet.SENTINEL_PASSWORD, "hunter2")))
          .isInstanceOf(LockStoreException.class)
          .hasMessageContainingAll("sentinel", "WRONGPASS")
          .hasMessageNotContaining("hunter2");
      assertThatThrownBy(() -> open(client, url.replace("/" + SentinelSet.MASTER_NAME, "/typo")))
          .isInstanceOf(LockStoreException.class)
          .hasMessageContainingAll("typo", "No such master");
    }
  }
}
