package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.DocumentedAcl.HAND_OVER;
import static io.github.batonlock.redis.tests.DocumentedAcl.LISTING;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOCKS;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOGIN;
import static io.github.batonlock.redis.tests.DocumentedAcl.SHARING;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.servers.Cluster;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import java.util.List;
import java.util.stream.IntStream;

/** What is particular to Redis in seeing locks. The kit's rule I2 has the rest. */
class ListingTest extends SharingFixture {
  private static final int ALL = Integer.MAX_VALUE;

  @OnBothClients
  void helperKeysAreNotListedAndTheQueueIsCounted(ClientKind client) {
    Locks locks = open(client, redis.url() + "?prefix=a%5B*:");
    take(locks.lock("job"));
    take(locks.lock("read").shared());
    for (int i = 0; i < 2; i++) {
      var unused = queueFor(locks.lock("job"), redis);
    }
    redis.call("SET", "a[x:elsewhere", "someone");

    assertThat(locks.held("", ALL))
        .extracting(status -> status.name() + " " + status.holders().size() + " " + status.queued())
        .containsExactly("job 1 2", "read 1 0");
  }

  @OnBothClients
  void underAPrefixAnotherProgramsKeyIsAHeldLock(ClientKind client) {
    redis.call("SET", "lock:old", "by-hand");
    redis.call("HSET", "lock:hash", "a", "b");
    redis.call("SETRANGE", "lock:large", 1_000_000, "x");
    Monitor monitor = closing(new Monitor(redis));

    assertThat(open(client, redis.url()).held("", ALL))
        .extracting(LockStatus::toString)
        .containsExactly(
            "Lock 'hash' is held by [(a key that is not a string) (no expiry)]",
            "Lock 'large' is held by [(a value that is too long to show) (no expiry)]",
            "Lock 'old' is held by [by-hand (no expiry)]");
    assertThat(monitor.commands())
        .contains("lua GET lock:old")
        .doesNotContain("lua GET lock:large");
  }

  @OnBothClients
  void withAnEmptyPrefixTheApplicationsDataIsNotListed(ClientKind client) {
    redis.call("SET", "session", "secret", "PX", 600_000);
    redis.call("SET", "path", "a/b/c/d/2026-01-01T00:00:00Z/report.csv");
    redis.call("HSET", "user", "name", "ann");
    redis.call("SETRANGE", "large", 1_000_000, "x");
    Locks locks = open(client, redis.url() + "?prefix=");
    take(locks.lock("job"));
    take(locks.lock("read").shared());
    Monitor monitor = closing(new Monitor(redis));

    assertThat(names(locks.held("", ALL))).containsExactly("job", "read");
    assertThat(monitor.commands()).doesNotContain("lua GET large", "client GET large");
    assertThat(locks.lock("session").status().holders())
        .map(Holder::owner)
        .containsExactly("(a value that Baton did not write)");
    assertThatThrownBy(() -> locks.lock("session").acquire(ZERO))
        .hasMessage("Lock 'session' was still busy after 0 ms.");
    assertThatThrownBy(() -> locks.lock("job").acquire(ZERO))
        .hasMessageContaining("held by baton/");
  }

  @OnBothClients
  void withAnEmptyPrefixKeysThatTheUserMayNotReadArePassedOver(ClientKind client) {
    redis.call("SET", "session", "secret");
    DocumentedAcl.apply(redis, LOCKS, LISTING);
    redis.call("ACL", "SETUSER", "baton", "~job*", "~\u0001*");
    Locks locks = open(client, "redis://" + LOGIN + redis.address() + "?prefix=");
    take(locks.lock("job"));

    assertThat(names(locks.held("", ALL))).containsExactly("job");
  }

  @OnBothClients
  void manyKeysAndHoldersAreReadInSmallSteps(ClientKind client) {
    share(store(client), "first", ANY);
    String fill =
        """
        for i = 1, 5000 do redis.call('SET', 'data:' .. i, 'x') end
        for i = 1, 3000 do redis.call('ZADD', KEYS[1], '9000000000000000', 'holder-' .. i) end""";
    redis.call("EVAL", fill, 1, StoredFormatTest.HOLDERS);

    List<LockStatus> held = open(client, redis.url()).held("", ALL);

    assertThat(held).singleElement().satisfies(job -> assertThat(job.holders()).hasSize(3001));
    assertThat(calls(redis, "scan")).isGreaterThanOrEqualTo(4);
    assertThat(calls(redis, "zscan")).isGreaterThanOrEqualTo(10);
    assertThat(calls(redis, "keys")).isZero();
  }

  @OnBothClients
  void thePlacesOfAProcessThatHasGoneAreNotCounted(ClientKind client) {
    DistributedLock lock = open(client, redis.url()).lock("job");
    take(lock);
    OtherWaiters others = closing(new OtherWaiters(redis));
    others.join(IntStream.range(0, 3).mapToObj(i -> "waiter-" + i).toArray(String[]::new));
    assertThat(lock.status().queued()).isEqualTo(3);

    others.close();

    await().until(() -> lock.status().queued() == 0);
    assertThat(StoredQueue.owners(redis)).as("looking changes nothing").hasSize(3);
  }

  @OnBothClients
  void eachRightOnTheAclPageIsNeededOnlyForListing(ClientKind client) {
    OtherWaiters others = closing(new OtherWaiters(redis));
    take(open(client, redis.url()).lock("job").shared());
    others.join(IntStream.range(0, 105).mapToObj(i -> "waiter-" + i).toArray(String[]::new));
    for (DocumentedAcl section : List.of(LOCKS, HAND_OVER, SHARING, LISTING)) {
      section.applyTo(redis);
    }
    redis.call("ACL", "SETUSER", "baton", "~*");
    Locks locks = open(client, "redis://" + LOGIN + redis.address() + "?prefix=");
    Locks prefixed = open(client, "redis://" + LOGIN + redis.address());
    assertThat(locks.held("", ALL)).isNotEmpty();
    assertThat(prefixed.lock("job").status().queued()).isEqualTo(105);

    for (String missing : LISTING.commands()) {
      redis.call("ACL", "SETUSER", "baton", "-" + missing);

      assertThatThrownBy(() -> List.of(locks, prefixed).forEach(each -> each.held("", ALL)))
          .isExactlyInstanceOf(LockStoreException.class)
          .hasMessageFindingMatch("(?i)('" + missing + "'|\\(in " + missing + "\\))");
      warmUp(prefixed);
      LISTING.applyTo(redis);
    }
  }

  @OnBothClients
  void aProxyThatHangsUpOnScanBreaksNoOtherConnection(ClientKind client) throws Exception {
    HangingUpProxy proxy = closing(new HangingUpProxy(redis, "INFO", "EVAL", "EVALSHA"));
    Locks locks = open(client, "redis://" + proxy.address());
    take(locks.lock("job"));

    assertThatThrownBy(() -> locks.held("", ALL)).isInstanceOf(LockStoreException.class);

    String connections = redis.info("total_connections_received");
    assertThat(locks.lock("job").status().holders()).hasSize(1);
    assertThat(Long.parseLong(redis.info("total_connections_received")))
        .as("only the test's own")
        .isEqualTo(Long.parseLong(connections) + 1);
  }

  @OnBothClients
  void aWholeClusterIsListedAlsoWhileASlotMovesAndNeverInPart(ClientKind client) {
    Cluster cluster = closing(Cluster.start());
    Locks locks = open(client, cluster.url());
    Locks unprefixed = open(client, cluster.url() + "?prefix=");
    List<String> names = IntStream.range(10, 40).mapToObj(i -> "job-" + i).toList();
    names.forEach(name -> take(locks.lock(name)));
    assertThat(cluster.masters()).allMatch(master -> master.number("DBSIZE") > 0);
    assertThat(names(locks.held("job", ALL))).isEqualTo(names);
    assertThat(locks.held("", 25)).hasSize(25);

    RedisServer source = cluster.masterOf("lock:job-10");
    RedisServer target =
        cluster.masters().stream().filter(master -> !master.equals(source)).findAny().orElseThrow();
    Cluster.SlotMove move = cluster.beginMove(cluster.slotOf("lock:job-10"), target);
    do {
      assertThat(names(locks.held("", ALL))).isEqualTo(names);
      assertThat(unprefixed.held("", ALL)).hasSameSizeAs(names);
    } while (move.moveKeys(1));
    move.finish();

    cluster.partnerOf(source).kill();
    source.kill();
    assertThatThrownBy(() -> locks.held("", ALL)).isInstanceOf(StoreUnavailableException.class);
  }

  @OnBothClients
  void aTimeoutNamesTheHolderAtNoExtraRequest(ClientKind client) {
    for (String options : List.of("", "?handover=false")) {
      DistributedLock lock = open(client, redis.url() + options).lock("job" + options);
      take(lock);
      Holder holder = lock.holder().orElseThrow();
      long before = scriptCalls(redis);

      assertThatThrownBy(() -> lock.acquire(ZERO)).hasMessageContaining(holder.owner());
      assertThat(scriptCalls(redis)).isEqualTo(before + 1);
      assertThatThrownBy(() -> lock.acquire(ofMillis(50))).hasMessageContaining(holder.owner());
      assertThatThrownBy(() -> lock.shared().acquire(ZERO)).hasMessageContaining(holder.owner());
    }
  }

  @OnBothClients
  void aRefusalNamesNeitherAMarkerNorALargeValue(ClientKind client) {
    LockStore store = store(client);
    share(store, "reader", ANY);
    redis.call("SET", "lock:data", "x".repeat(256));

    assertThat(store.tryAcquire("job", "writer", LONG_LEASE).holder()).isEmpty();
    assertThat(store.tryAcquire("data", "writer", LONG_LEASE).holder()).isEmpty();
  }

  private static List<String> names(List<LockStatus> statuses) {
    return statuses.stream().map(LockStatus::name).toList();
  }
}
