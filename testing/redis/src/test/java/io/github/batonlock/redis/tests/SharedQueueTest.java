package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.LockStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Who is let in, and who is woken, when readers, writers and limits stand in one queue. */
class SharedQueueTest extends SharingFixture {
  private final OtherWaiters others = closing(new OtherWaiters(redis));

  @OnBothClients
  void oneReleaseLetsInAllAtTheFrontThatFit(ClientKind client) {
    LockStore store = store(client);
    queueBehindHolder(store);
    others.join("a" + READS, "b/3", "c" + READS, "d" + READS, "writer", "e" + READS);

    store.release("job", "holder");
    assertThat(sharers()).containsExactlyInAnyOrder("a" + READS, "b/3", "c" + READS);

    store.release("job", "b/3");
    assertThat(StoredQueue.owners(redis)).containsExactly("writer", "e" + READS);
    assertThat(tryToShare(store, "newcomer", LONG_LEASE, ANY).isGranted()).isFalse();

    List.of("a", "c", "d").forEach(reader -> store.release("job", reader + READS));
    assertThat(ownerOf(redis, "job")).isEqualTo("writer");
    assertThat(sharers()).isEmpty();
    assertThat(others.told()).allMatch(message -> message.endsWith(" granted")).hasSize(5);
  }

  @OnBothClients
  void aLongQueueIsLetInByBatchesAndTheNextPlaceIsWokenToGoOn(ClientKind client) {
    LockStore store = store(client);
    queueBehindHolder(store);
    others.join(IntStream.range(0, 100).mapToObj(i -> i + READS).toArray(String[]::new));

    store.release("job", "holder");
    assertThat(sharers()).hasSize(32);
    assertThat(others.told()).hasSize(33).endsWith("32" + READS + " woken");

    share(store, "newcomer", ANY);
    assertThat(sharers()).hasSize(101);
  }

  @OnBothClients
  void aWriterThatGivesUpWakesTheReaderBehindIt(ClientKind client) {
    LockStore store = store(client);
    share(store, "holder", ANY);
    others.join("cancelled", "timed-out", "reader" + READS);

    assertThat(queueOf(store).passOn("job", "cancelled")).isFalse();
    queueOf(store).place("job", "timed-out", LONG_LEASE, 1, new Heard()).takeOrLeave();

    assertThat(others.told()).containsExactly("timed-out woken", "reader" + READS + " woken");
  }

  @OnBothClients
  void theFirstPlaceIsToldWhenTheHolderInItsWayLapses(ClientKind client) {
    LockStore store = store(client);
    share(store, "long", LONG_LEASE, 2);
    share(store, "short", ofMillis(3900), 2);

    WaitQueue.Place permit = queueOf(store).place("job", "permit", LONG_LEASE, 2, new Heard());

    assertThat(permit.ask(1).remaining().orElseThrow()).isBetween(ofMillis(1), ofMillis(3900));
    assertThat(permit.isStricterThanHolders()).isFalse();
  }

  @OnBothClients
  void theFirstPlaceIsWokenWhenAChangePutsALapsingHolderInItsWay(ClientKind client) {
    LockStore store = store(client);
    share(store, "staying", ANY);
    share(store, "within-its-minimum", ANY);
    others.join("writer");

    queueOf(store).releaseAfter("job", "within-its-minimum", ofMillis(900));
    assertThat(others.told()).isEmpty();

    store.release("job", "staying");
    // On a slow machine the minimum is over by then.
    assertThat(others.told()).singleElement().isIn("writer woken", "writer granted");
  }

  @OnBothClients
  void unwantedPermitsGoToTheLastPlaceButNeverPastAWriterThatMustWait(ClientKind client) {
    LockStore store = store(client);
    WaitQueue queue = queueOf(store);
    share(store, "staying", 2);
    share(store, "holder", 2);
    others.join("a/2", "b/2", "c/2", "d/2");

    List.of("holder", "a/2", "b/2").forEach(owner -> queue.passOn("job", owner));
    assertThat(sharers()).containsExactlyInAnyOrder("staying", "d/2");

    others.join("writer", "e/2");
    List.of("d/2", "c/2").forEach(owner -> queue.passOn("job", owner));
    assertThat(StoredQueue.owners(redis)).containsExactly("writer", "e/2");
  }

  @OnBothClients
  void aWriterDoesNotLeaveAPlaceAheadOfReadersToTheNextWriter(ClientKind client) throws Exception {
    DistributedLock writers = open(client, redis.url()).lock("job");
    DistributedLock readers = open(client, redis.url()).lock("job").shared();
    take(readers);
    Future<Lease> firstWriter = queueFor(writers, redis);
    Future<Lease> reader = queueFor(readers, redis);
    Future<Lease> secondWriter = queueFor(writers, redis);

    firstWriter.cancel(true);

    result(reader).confirm();
    assertThat(secondWriter).isNotDone();
  }

  @OnBothClients
  void permitsWithAMinimumLimitTheStartsInAPeriod(ClientKind client) throws Exception {
    DistributedLock lock =
        open(client, redis.url()).lock("job").sharedBy(3).holdAtLeast(ofMillis(200));
    List<Long> serverMicros = new ArrayList<>();

    for (int i = 0; i < 9; i++) {
      // A token is the server's time, as long as the counter is not ahead of it.
      serverMicros.add(lock.callWhenFree(ofSeconds(20), Lease::fencingToken));
    }

    for (int i = 3; i < 9; i++) {
      assertThat(serverMicros.get(i) - serverMicros.get(i - 3)).isGreaterThanOrEqualTo(199_000);
    }
    await().until(() -> redis.list("KEYS", "*job").isEmpty());
  }
}
