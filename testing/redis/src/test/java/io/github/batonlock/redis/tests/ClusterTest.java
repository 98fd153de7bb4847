package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.servers.Cluster;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Hash slots: names that play with them, and slots that move. */
class ClusterTest extends RedisFixture {
  private static final List<String> AWKWARD_NAMES =
      List.of("{", "}", "{}", "}{", "}a", "{a}", "{}{a}", "{{a}}", "a{b", "*", "a b", "🔒{🔑}");

  private final Cluster cluster = closing(Cluster.start());

  @OnBothClients
  void anyNameUnderAnyPrefixIsLockedRenewedAndHandedOver(ClientKind client) throws Exception {
    List<Lease> leases = new ArrayList<>();
    List<Future<Lease>> waiters = new ArrayList<>();
    for (String prefix : List.of("lock:", "", "{app}:")) {
      Locks locks = open(client, cluster.url() + "?prefix=" + prefix);
      Locks others = open(client, cluster.url() + "?prefix=" + prefix);
      for (String stem : AWKWARD_NAMES) {
        String name = stem + prefix.length();
        leases.add(take(locks.lock(name).withLease(SHORT_LEASE)));
        waiters.add(queueFor(others.lock(name), cluster.masterOf(prefix + name)));
      }
    }

    assertRenewed(leases.toArray(Lease[]::new));
    leases.forEach(Lease::close);

    for (Future<Lease> waiter : waiters) {
      result(waiter).close();
    }
  }

  @OnEveryClient
  void nobodyNoticesASlotMovingUnderHeldAndAwaitedLocks(ClientKind client) throws Exception {
    List<LockStoreException> failures = new CopyOnWriteArrayList<>();
    LockListener listener =
        new LockListener() {
          @Override
          public void onStoreFailure(String name, LockStoreException failure) {
            failures.add(failure);
          }
        };
    Locks locks = open(client.at(cluster.url() + "?timeout=5s").listener(listener));
    DistributedLock held = locks.lock("{slot}held").withLease(SHORT_LEASE);
    Lease holder = take(held);
    Future<Lease> waiter = queueFor(held, cluster.masterOf("{slot}"));
    AtomicBoolean moving = new AtomicBoolean(true);
    AtomicLong lastToken = new AtomicLong();
    List<Future<?>> workers = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      workers.add(inBackground(() -> work(locks.lock("{slot}busy"), lastToken, moving)));
    }

    for (int round = 0; round < 3; round++) {
      Cluster.SlotMove move = cluster.beginMove(cluster.slotOf("{slot}"), anotherMaster());
      while (move.moveKeys(1)) {
        Thread.sleep(50); // So that requests find the keys split between the two.
      }
      move.finish();
      long token = lastToken.get();
      await().until(() -> lastToken.get() > token);
    }

    moving.set(false);
    for (Future<?> worker : workers) {
      result(worker);
    }
    assertThat(waiter).isNotDone();
    holder.close();
    result(waiter).close();
    assertThat(failures).isEmpty();
  }

  private static Void work(DistributedLock lock, AtomicLong lastToken, AtomicBoolean goOn)
      throws InterruptedException {
    while (goOn.get()) {
      try (Lease lease = lock.acquire(PATIENCE)) {
        assertThat(lastToken.getAndSet(lease.fencingToken())).isLessThan(lease.fencingToken());
        Thread.sleep(5);
        assertThat(lastToken).hasValue(lease.fencingToken());
      }
    }
    return null;
  }

  @OnBothClients
  void aLeaseIsRenewedThroughAMoveThatOutlastsIt(ClientKind client) throws Exception {
    DistributedLock lock = open(client, cluster.url()).lock("{slot}job").withLease(SHORT_LEASE);
    Lease holder = take(lock);
    Future<Lease> waiter = queueFor(lock, cluster.masterOf("{slot}"));

    Cluster.SlotMove move = cluster.beginMove(cluster.slotOf("{slot}"), anotherMaster());
    move.moveKeys(100);
    assertRenewed(holder);
    move.finish();

    holder.close();
    assertThat(result(waiter).fencingToken()).isGreaterThan(holder.fencingToken());
  }

  @OnBothClients
  void aSilentMasterDelaysNoRenewalOnAnother(ClientKind client) throws Exception {
    cluster.nodes().forEach(node -> node.call("CONFIG", "SET", "cluster-node-timeout", 60_000));
    Locks locks = open(client, cluster.url() + "?timeout=10s");
    RedisServer silent = anotherMaster();
    for (int i = 0; i < 30; i++) {
      take(locks.lock("job-" + i).withLease(SHORT_LEASE.plus(Duration.ofMillis(i))));
    }
    Lease elsewhere = take(locks.lock("{slot}job").withLease(SHORT_LEASE));
    assertThat(silent.list("KEYS", "lock:job-*")).isNotEmpty();

    silent.freeze();

    assertRenewed(elsewhere);
    silent.thaw();
  }

  @OnBothClients
  void waitersOnASilentMasterDelayNoRequestToAnother(ClientKind client) throws Exception {
    cluster.nodes().forEach(node -> node.call("CONFIG", "SET", "cluster-node-timeout", 60_000));
    Locks locks = open(client, cluster.url() + "?timeout=50s");
    RedisServer silent = anotherMaster();
    List<String> names = namesOn(silent);
    assertThat(names).hasSizeGreaterThan(32);
    take(locks.lock("{slot}warm-up"));
    silent.freeze();
    closing(silent::thaw);

    for (String name : names) {
      Future<Lease> stuck = locks.lock(name).acquireAsync(PATIENCE);
      closing(() -> stuck.cancel(false));
    }

    assertThat(result(locks.lock("{slot}job").acquireAsync(Duration.ZERO)).release()).isTrue();
  }

  @OnBothClients
  void callsForAMovingSlotDelayNoRequestToTheRestOfItsMaster(ClientKind client) throws Exception {
    Locks locks = open(client, cluster.url() + "?timeout=50s");
    RedisServer master = cluster.masterOf("{slot}");
    String neighbour = namesOn(master).get(0);
    take(locks.lock("{slot}job"));
    Cluster.SlotMove move = cluster.beginMove(cluster.slotOf("{slot}"), anotherMaster());
    closing(move::finish);
    var first = locks.lock("{slot}job").tryAcquireAsync(Duration.ZERO);
    awaitRefusalsOfAMovingSlot();

    for (int i = 0; i < 40; i++) {
      var unused = locks.lock("{slot}job").tryAcquireAsync(Duration.ZERO);
    }

    assertThat(result(locks.lock(neighbour).acquireAsync(Duration.ZERO)).release()).isTrue();
    assertThat(first).isNotDone();
  }

  @OnBothClients
  void aReleaseWithinTheMinimumShortensTheLockWhileItsSlotMoves(ClientKind client) {
    Lease lease = take(open(client, cluster.url()).lock("{slot}job").holdAtLeast(ofMinutes(1)));
    RedisServer master = cluster.masterOf("{slot}");
    var unused = cluster.beginMove(cluster.slotOf("{slot}"), anotherMaster());

    lease.close();

    assertThat(master.number("PTTL", "lock:{slot}job")).isBetween(1L, 60_000L);
  }

  @OnBothClients
  void aContendedLockChangesHandsWhileItsKeysHaveYetToMove(ClientKind client) throws Exception {
    DistributedLock lock = open(client, cluster.url()).lock("{slot}job");
    RedisServer master = cluster.masterOf("{slot}");
    Lease holder = take(open(client, cluster.url()).lock(lock.name()));
    Future<Lease> next = queueFor(lock, master);
    var unusedWaiter = queueFor(lock, master);
    Cluster.SlotMove move = cluster.beginMove(cluster.slotOf("{slot}"), anotherMaster());
    closing(move::finish);

    holder.close();

    result(next).confirm();
  }

  @OnBothClients
  void aMoveFailsASharedRenewalWithoutEndingItsLeaseOrDelayingOthers(ClientKind client)
      throws Exception {
    Locks locks = open(client, cluster.url() + "?timeout=50s");
    DistributedLock shared = locks.lock("{slot}shared").shared();
    Lease lasting = take(shared);
    Lease brief = take(shared.withLease(SHORT_LEASE));
    Lease exclusive = take(locks.lock("{slot}job").withLease(SHORT_LEASE));
    Future<LeaseLostException> loss = lossOf(brief);

    Cluster.SlotMove move = cluster.beginMove(cluster.slotOf("{slot}"), anotherMaster());
    assertThatThrownBy(lasting::confirm).isInstanceOf(StoreUnavailableException.class);
    move.moveKeys(100);
    assertThatThrownBy(lasting::confirm).isInstanceOf(StoreUnavailableException.class);
    assertRenewed(exclusive);
    assertThat(result(loss).reason()).isEqualTo(LeaseLostException.Reason.NOT_RENEWED);
    move.finish();

    lasting.confirm();
  }

  /** One by one, their retries would use up the time of the master's other renewals. */
  @OnBothClients
  void theRenewalsOfManyWhoShareAMovingNameAreNotEachTriedAgain(ClientKind client) {
    LockStore store = closing(client.store(cluster.url() + "?timeout=50s"));
    ((Sharing) store).tryAcquire("{slot}job", "reader", LONG_LEASE, 2);
    List<Renewal> renewals =
        Collections.nCopies(500, Renewal.of("{slot}job", "reader", LONG_LEASE));
    Cluster.SlotMove move = cluster.beginMove(cluster.slotOf("{slot}"), anotherMaster());

    for (boolean keysHaveMoved : List.of(false, true)) {
      if (keysHaveMoved) {
        move.moveKeys(100);
      }
      long before = refusals();

      assertThat(store.ability(BatchRenewal.class).orElseThrow().renewAll(renewals))
          .allSatisfy(
              answer ->
                  assertThatThrownBy(() -> result(answer))
                      .hasCauseInstanceOf(StoreUnavailableException.class));

      assertThat(refusals() - before).isBetween(500L, 900L);
    }
  }

  private long refusals() {
    return cluster.masters().stream()
        .flatMap(node -> Stream.of(node.info("errorstat_TRYAGAIN"), node.info("errorstat_ASK")))
        .mapToLong(stat -> Long.parseLong("0" + stat.replace("count=", "")))
        .sum();
  }

  @OnBothClients
  void aSharedReleaseWaitsOutAMoveAndReportsNoLoss(ClientKind client) throws Exception {
    DistributedLock lock = open(client, cluster.url() + "?timeout=50s").lock("{slot}job").shared();
    List<Lease> leases = List.of(take(lock), take(lock.holdAtLeast(ofMinutes(1))));
    Cluster.SlotMove move = cluster.beginMove(cluster.slotOf("{slot}"), anotherMaster());

    var releases = leases.stream().map(Lease::releaseAsync).toList();
    awaitRefusalsOfAMovingSlot();
    move.moveKeys(100);
    move.finish();

    assertThat(List.of(result(releases.get(0)), result(releases.get(1)))).containsOnly(true);
    assertThat(lock.holder().orElseThrow().remaining().orElseThrow()).isLessThan(ofMinutes(1));
  }

  @OnBothClients
  void aPlainUrlToAClusterSaysWhatToUse(ClientKind client) {
    Locks locks = open(client, anotherMaster().url());

    assertThatThrownBy(locks.lock("{slot}job")::tryAcquire)
        .isInstanceOf(LockStoreException.class)
        .hasMessageContaining("redis+cluster://");
  }

  /** Redis 6.2 redirects such a call, so there it is the other master that refuses it. */
  private void awaitRefusalsOfAMovingSlot() {
    await()
        .until(
            () ->
                cluster.masters().stream()
                    .anyMatch(node -> node.info("errorstat_TRYAGAIN").matches("count=\\d{2,}")));
  }

  private List<String> namesOn(RedisServer master) {
    return IntStream.range(0, 300)
        .mapToObj(i -> "job-" + i)
        .filter(name -> cluster.masterOf("lock:" + name) == master)
        .toList();
  }

  private RedisServer anotherMaster() {
    RedisServer owner = cluster.masterOf("{slot}");
    return cluster.masters().stream().filter(master -> master != owner).findFirst().orElseThrow();
  }
}
