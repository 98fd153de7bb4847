package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import java.util.List;
import java.util.concurrent.Future;

/**
 * What Baton keeps in Redis, in literal values. Releases run side by side during an upgrade, so a
 * change that fails here breaks users: the lock and the counter never change, and a new layout of
 * the queue needs new key names.
 */
class StoredFormatTest extends RedisFixture {
  // "lock:job" is in slot 3647, and 29178 is the smallest number that hashes there too.
  static final String LOCK = "lock:job";
  static final String COUNTER = "lock:\u0001{29178}fence";
  static final String QUEUE = "lock:\u0001{29178}queue1:job";
  static final String PLACES = "lock:\u0001{29178}places1:job";
  static final String HOLDERS = "lock:\u0001{29178}holders1:job";

  private final RedisServer redis = redis();

  @OnBothClients
  void aHeldLockIsAStringAndACounter(ClientKind client) {
    DistributedLock lock = open(client.at(redis.url()).label("billing")).lock("job");
    Monitor monitor = closing(new Monitor(redis));
    long before = serverMicros(redis);

    Lease lease = take(lock.withLease(ofSeconds(30)));

    assertThat(lease.fencingToken()).isBetween(before, serverMicros(redis));
    String owner = redis.text("GET", LOCK);
    assertThat(owner).matches("billing/[^/]+/\\d+/[^/]+/\\d{4}-[^/]+Z/[^/]+").hasSizeLessThan(256);
    assertThat(writes(monitor))
        .containsExactly(
            "SET " + COUNTER + " " + lease.fencingToken() + " PX 2592000000",
            "SET lock:job " + owner + " PX 30000");
    lease.close();
    assertThat(redis.list("KEYS", "*")).containsExactly(COUNTER);
  }

  @OnBothClients
  void aCounterThatIsAheadOfTheClockGoesOnByOne(ClientKind client) {
    redis.call("SET", COUNTER, "9000000000000001");

    assertThat(take(open(client, redis.url()).lock("job")).fencingToken())
        .isEqualTo(9_000_000_000_000_002L);
    assertThat(redis.text("GET", COUNTER)).isEqualTo("9000000000000002");
  }

  @OnBothClients
  void aWaiterIsASortedSetMemberAndAPlace(ClientKind client) {
    redis.call("SET", LOCK, "someone");
    DistributedLock lock = open(client, redis.url()).lock("job");
    long before = serverMicros(redis);

    var unused = queueFor(lock, redis);

    assertThat(redis.list("KEYS", "*")).containsExactlyInAnyOrder(LOCK, QUEUE, PLACES);
    String owner = redis.list("ZRANGE", QUEUE, 0, -1).get(0);
    assertThat(Double.parseDouble(redis.text("ZSCORE", QUEUE, owner)))
        .isBetween((double) before, (double) serverMicros(redis));
    String place = redis.text("HGET", PLACES, owner);
    assertThat(place).matches("\\d{16} \\d{1,18}\\.\\d+ 5000 lock:grants:[0-9a-f-]{36}");
    assertThat(Long.parseLong(place.substring(0, 16)) - 4_000_000)
        .isBetween(before, serverMicros(redis));
    assertThat(redis.list("PUBSUB", "CHANNELS")).containsExactly(place.replaceAll(".* ", ""));
    assertThat(redis.number("PTTL", QUEUE)).isBetween(1L, 4_000L);
    assertThat(redis.number("PTTL", PLACES)).isBetween(1L, 4_000L);
  }

  @OnBothClients
  void aReleaseServesAWaiterThatAnotherReleaseOfBatonWrote(ClientKind client) {
    redis.call("SET", COUNTER, "9000000000000001");
    Lease lease = take(open(client, redis.url()).lock("job"));
    Admin channel = closing(redis.admin());
    channel.call("SUBSCRIBE", "lock:grants:elsewhere");
    redis.call("ZADD", QUEUE, 1, "other-owner");
    redis.call("HSET", PLACES, "other-owner", "9000000000000000 7.3 4321 lock:grants:elsewhere");
    Monitor monitor = closing(new Monitor(redis));

    lease.close();

    assertThat(channel.receive())
        .isEqualTo(List.of("message", "lock:grants:elsewhere", "7.3 9000000000000003 4321"));
    assertThat(writes(monitor)).contains("SET lock:job other-owner PX 4321");
    assertThat(redis.list("KEYS", "*")).containsExactlyInAnyOrder(LOCK, COUNTER);
  }

  @OnBothClients
  void aWaiterTakesAGrantThatAnotherReleaseOfBatonPublished(ClientKind client) throws Exception {
    redis.call("SET", LOCK, "someone");
    DistributedLock lock = open(client, redis.url()).lock("job");
    String handOver =
        """
        local owner = redis.call('ZRANGE', KEYS[2], 0, 0)[1]
        local ticket, channel = string.match(redis.call('HGET', KEYS[3], owner), ' (.+) .+ (.+)')
        redis.call('SET', KEYS[1], owner, 'PX', 5000)
        redis.call('DEL', KEYS[2], KEYS[3])
        redis.call('PUBLISH', channel, ticket .. ' 42 5000')""";

    // If this grant arrives during the waiter's next request, the waiter rightly ignores it and
    // that request gets another token. So repeat until the two do not cross.
    await()
        .until(
            () -> {
              redis.call("SET", LOCK, "someone");
              Future<Lease> waiter = queueFor(lock, redis);
              redis.call("EVAL", handOver, 3, LOCK, QUEUE, PLACES);
              try (Lease lease = result(waiter)) {
                return lease.fencingToken() == 42;
              }
            });
  }

  @OnBothClients
  void unwantedGrantsAreCountedAmongThePlacesUntilAnOrdinaryRelease(ClientKind client) {
    LockStore store = client.store(redis.url());
    WaitQueue queue = queueBehindHolder(store);
    closing(new OtherWaiters(redis)).join("a", "b", "c", "d");

    queue.passOn("job", "holder");
    assertThat(redis.text("HGET", PLACES, "\u0001unwanted")).isEqualTo("1");
    queue.passOn("job", "a");
    assertThat(redis.text("HGET", PLACES, "\u0001unwanted")).isEqualTo("2");

    store.release("job", "b");
    assertThat(redis.list("HKEYS", PLACES)).containsExactly("d");
  }

  @OnBothClients
  void aWakeMessageIsTheTicketAndTwoZeros(ClientKind client) {
    WaitQueue queue = queueBehindHolder(client.store(redis.url()));
    OtherWaiters others = closing(new OtherWaiters(redis));
    others.join("7.3");

    queue.releaseAfter("job", "holder", ofMillis(900));

    assertThat(others.messages()).containsExactly("7.3 0 0");
  }

  private static List<String> writes(Monitor monitor) {
    return monitor.commands().stream()
        .filter(line -> line.startsWith("lua SET"))
        .map(line -> line.substring("lua ".length()).replace("\\x01", "\u0001"))
        .toList();
  }

  static long serverMicros(RedisServer redis) {
    List<String> time = redis.list("TIME");
    return Long.parseLong(time.get(0)) * 1_000_000 + Long.parseLong(time.get(1));
  }
}
