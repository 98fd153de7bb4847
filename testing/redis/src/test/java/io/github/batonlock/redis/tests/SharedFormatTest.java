package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.StoredFormatTest.COUNTER;
import static io.github.batonlock.redis.tests.StoredFormatTest.HOLDERS;
import static io.github.batonlock.redis.tests.StoredFormatTest.LOCK;
import static io.github.batonlock.redis.tests.StoredFormatTest.PLACES;
import static io.github.batonlock.redis.tests.StoredFormatTest.QUEUE;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Holder;
import io.github.batonlock.Lease;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import java.util.List;
import java.util.concurrent.Future;

/** What {@link StoredFormatTest} is for an exclusive lock, for a name that is shared. */
class SharedFormatTest extends SharingFixture {
  @OnBothClients
  void theKeyHoldsAMarkerAndTheHoldersAreASortedSet(ClientKind client) {
    LockStore store = store(client);
    long before = StoredFormatTest.serverMicros(redis);

    long token = share(store, "reader", ofMinutes(2), ANY);
    share(store, "one-of-3", ofMinutes(1), 3);

    long after = StoredFormatTest.serverMicros(redis);
    String marker = "\u0001shared:" + token;
    assertThat(redis.text("GET", LOCK)).isEqualTo(marker);
    List<String> set = redis.list("ZRANGE", HOLDERS, 0, -1, "WITHSCORES");
    assertThat(set).hasSize(8).startsWith(marker, "0", "\u0001limit:one-of-3", "3", "one-of-3");
    assertThat(Long.parseLong(set.get(5)) - 60_000_000).isBetween(before, after);
    assertThat(set.get(6)).isEqualTo("reader");
    assertThat(Long.parseLong(set.get(7)) - 120_000_000).isBetween(before, after);
    assertThat(redis.call("SET", LOCK, "hand-written", "NX")).isNull();
  }

  @OnBothClients
  void bothKeysLastAsLongAsTheLongestHolderAndGoWithTheLast(ClientKind client) {
    LockStore store = store(client);
    share(store, "long", ofMinutes(10), ANY);
    share(store, "short", ofMinutes(2), 2);
    assertBothLast(10);

    store.renew("job", "long", ofMinutes(6));
    assertBothLast(6);
    queueOf(store).releaseAfter("job", "long", ofMinutes(4));
    assertBothLast(4);
    store.release("job", "long");
    assertBothLast(2);

    store.release("job", "short");
    assertThat(redis.list("KEYS", "*")).containsExactly(COUNTER);
  }

  private void assertBothLast(int minutes) {
    for (String key : List.of(LOCK, HOLDERS)) {
      assertThat(redis.number("PTTL", key)).isBetween((minutes - 1) * 60_000L, minutes * 60_000L);
    }
  }

  @OnBothClients
  void holdersWhoseMarkerIsGoneOrReplacedHoldNothing(ClientKind client) {
    LockStore store = store(client);
    share(store, "old", 2);
    share(store, "older", 2);
    String firstMarker = redis.text("GET", LOCK);

    redis.call("DEL", LOCK);
    assertHoldsNothing(store, "old");
    redis.call("SET", LOCK, "hand-written");
    assertHoldsNothing(store, "old");
    assertThat(tryToShare(store, "old", LONG_LEASE, 2).isGranted()).isFalse();

    redis.call("DEL", LOCK);
    share(store, "new", 2);
    assertThat(redis.text("GET", LOCK)).isNotEqualTo(firstMarker);
    assertHoldsNothing(store, "old");
    assertThat(sharers()).containsExactly("new");
  }

  @OnBothClients
  void aMarkerWhoseHoldersWereEvictedKeepsEveryoneOutUntilItIsFreed(ClientKind client) {
    LockStore store = store(client);
    share(store, "evicted", 2);

    redis.call("DEL", HOLDERS);

    assertHoldsNothing(store, "evicted");
    assertThat(tryToShare(store, "next", LONG_LEASE, 2).isGranted()).isFalse();
    Holder shown = store.ability(Inspection.class).orElseThrow().holder("job").orElseThrow();
    assertThat(store.release("job", shown.owner())).isTrue();
    share(store, "next", 2);
  }

  private void assertHoldsNothing(LockStore store, String owner) {
    Object before = redis.call("GET", LOCK);
    assertThat(store.renew("job", owner, LONG_LEASE)).isFalse();
    assertThat(queueOf(store).releaseAfter("job", owner, LONG_LEASE)).isFalse();
    assertThat(store.release("job", owner)).isFalse();
    assertThat(redis.call("GET", LOCK)).isEqualTo(before);
  }

  @OnBothClients
  void theLimitIsInTheTicketAndASharedGrantSaysSo(ClientKind client) {
    redis.call("SET", COUNTER, "9000000000000001");
    DistributedLock lock = open(client, redis.url()).lock("job");
    Lease writer = take(lock);
    OtherWaiters others = closing(new OtherWaiters(redis));
    others.join("7.3/2", "a-writer");
    var unused = queueFor(lock.sharedBy(5), redis);

    writer.close();

    assertThat(others.messages()).containsExactly("7.3/2 9000000000000003 600000 shared");
    String last = StoredQueue.owners(redis).get(1);
    assertThat(redis.text("HGET", PLACES, last))
        .matches("\\d{16} \\d+\\.\\d+/5 5000 lock:grants:.+");
  }

  @OnBothClients
  void aReaderTurnsAnExclusiveGrantIntoASharedOneAndLetsTheRestIn(ClientKind client)
      throws Exception {
    redis.call("SET", LOCK, "a-node-of-0.1.0");
    DistributedLock lock = open(client, redis.url()).lock("job").shared();
    Future<Lease> first = queueFor(lock, redis);
    Future<Lease> second = queueFor(lock, redis);
    String handOverAsItDoes =
        """
        local owner = redis.call('ZRANGE', KEYS[2], 0, 0)[1]
        local ticket, channel = string.match(redis.call('HGET', KEYS[3], owner), ' (.+) .+ (.+)')
        redis.call('SET', KEYS[1], owner, 'PX', 600000)
        redis.call('ZREM', KEYS[2], owner)
        redis.call('HDEL', KEYS[3], owner)
        redis.call('PUBLISH', channel, ticket .. ' 42 5000')""";

    redis.call("EVAL", handOverAsItDoes, 3, LOCK, QUEUE, PLACES);

    assertThat(List.of(result(first), result(second)))
        .allSatisfy(lease -> assertThat(lease.fencingToken()).isGreaterThan(42))
        .allSatisfy(Lease::confirm);
    assertThat(sharers()).hasSize(2);
  }
}
