package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.DocumentedAcl.LOCKS;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOGIN;
import static io.github.batonlock.redis.tests.StoredFormatTest.PLACES;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.redis.jedis.JedisStore;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.testing.Warnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.authentication.core.SimpleToken;
import redis.clients.authentication.core.TokenAuthConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.authentication.AuthXManager;
import redis.clients.jedis.providers.PooledConnectionProvider;

/** Waiters that cannot be told of their turn. They poll, warn once, and still take turns. */
class NoPubSubTest extends RedisFixture {
  private static final String CLAIMED_AT = "\u0001claimed";

  private final Warnings warnings = closing(new Warnings());

  static Stream<Arguments> refusals() {
    return Stream.of(
            "user default on nopass ~* &* +@all -publish",
            "user default on nopass ~* &* +@all -subscribe",
            "user default on nopass ~* resetchannels +@all",
            "rename-command PUBLISH \"\"",
            "rename-command SUBSCRIBE \"\"")
        .flatMap(
            line ->
                Stream.of(ClientKind.JEDIS, ClientKind.LETTUCE).map(c -> Arguments.of(line, c)));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("refusals")
  void aRefusedCommandMakesWaitersPoll(String configLine, ClientKind client) throws Exception {
    RedisServer redis = redis(configLine);

    assertPolls(open(client, redis.url()), redis, redis.address());
  }

  /**
   * ElastiCache Serverless runs PUBLISH as SPUBLISH, whose channel has to be in the script's slot.
   * Redis 6.2 has no SPUBLISH, so another command with a key and a value stands in for it.
   */
  @OnBothClients
  void aPublishThatWorksOnlyWithinTheSlotMakesWaitersPoll(ClientKind client) throws Exception {
    RedisServer redis =
        redis(
            "cluster-enabled yes",
            "cluster-require-full-coverage no",
            "rename-command PUBLISH \"\"",
            "rename-command APPEND PUBLISH");
    redis.call("CLUSTER", "ADDSLOTS", redis.number("CLUSTER", "KEYSLOT", "lock:job"));
    await().until(() -> redis.text("CLUSTER", "INFO").contains("state:ok"));

    assertPolls(open(client, "redis+cluster://" + redis.address()), redis, redis.address());
  }

  @OnBothClients
  void aProxyThatHangsUpOnSubscribeMakesWaitersPoll(ClientKind client) throws Exception {
    RedisServer redis = redis();
    HangingUpProxy proxy = closing(new HangingUpProxy(redis, "EVAL", "EVALSHA"));

    assertPolls(open(client, "redis://" + proxy.address()), redis, proxy.address());
  }

  @Test
  void jedisWithTokensOnResp2MakesWaitersPoll() throws Exception {
    RedisServer redis = redis("requirepass secret-token");

    assertPolls(jedisWithTokens(redis, RedisProtocol.RESP2), redis, redis.address());
    assertThat(warnings.containing(redis.address()))
        .singleElement()
        .asString()
        .contains("RESP2")
        .doesNotContain("secret-token");
  }

  @Test
  void jedisWithTokensOnResp3IsToldOfItsTurn() throws Exception {
    RedisServer redis = redis("requirepass secret-token");
    DistributedLock lock = jedisWithTokens(redis, RedisProtocol.RESP3).lock("job");
    Lease holder = take(lock);
    Future<Lease> waiter = waitFor(lock);
    await()
        .until(() -> redis.list("HVALS", PLACES).stream().anyMatch(at -> at.contains("grants:")));

    holder.close();

    assertThat(result(waiter).release()).isTrue();
    assertThat(warnings.containing(redis.address())).isEmpty();
  }

  @SuppressWarnings("deprecation") // The one public constructor that Jedis 6 and 8 share.
  private Locks jedisWithTokens(RedisServer redis, RedisProtocol protocol) {
    long now = System.currentTimeMillis();
    var token = new SimpleToken("default", "secret-token", now + 3_600_000, now, Map.of());
    var tokens =
        new AuthXManager(
            TokenAuthConfig.builder()
                .identityProviderConfig(() -> () -> token)
                .expirationRefreshRatio(0.8f)
                .tokenRequestExecTimeoutInMs((int) PATIENCE.toMillis())
                .build());
    closing(tokens::stop);
    var config = DefaultJedisClientConfig.builder().protocol(protocol).authXManager(tokens);
    var pool =
        new PooledConnectionProvider(new HostAndPort(redis.host(), redis.port()), config.build());
    UnifiedJedis jedis = closing(new UnifiedJedis(pool, 1, PATIENCE));
    return open(Locks.builder().store(JedisStore.of(jedis)));
  }

  /** The waiter must never stand in the queue with a channel, where it would ask once a second. */
  private void assertPolls(Locks locks, RedisServer redis, String address) throws Exception {
    DistributedLock lock = locks.lock("job");
    Lease holder = take(lock);
    Future<Lease> waiter = waitFor(lock);
    await().until(() -> isPollingInQueue(redis) && !warnings.containing(address).isEmpty());

    holder.close();

    assertThat(result(waiter).fencingToken()).isGreaterThan(holder.fencingToken());
    result(waiter).close();
    assertThat(StoredQueue.owners(redis)).isEmpty();
    assertThat(redis.list("HKEYS", PLACES)).isSubsetOf(CLAIMED_AT);
    assertThat(warnings.containing(address)).singleElement().asString().contains("waiters poll");
  }

  private static boolean isPollingInQueue(RedisServer redis) {
    return redis.list("HVALS", PLACES).stream().anyMatch(place -> place.endsWith(" 1000 -"));
  }

  @OnBothClients
  void aPlaceThatHasPolledForAWhileIsNextAndAsksAgainSoon(ClientKind client) {
    RedisServer redis = redis("rename-command PUBLISH \"\"");
    LockStore store = client.store(redis.url());
    WaitQueue queue = queueBehindHolder(store);
    WaitQueue.Place older = queue.place("job", "older", LONG_LEASE, 1, new Heard());
    await().until(() -> !older.ask(1).isGranted() && older.isQueued());
    WaitQueue.Place newer = queue.place("job", "newer", LONG_LEASE, 1, new Heard());

    assertThat(older.ask(2).remaining().orElseThrow()).isLessThanOrEqualTo(ofMillis(250));
    assertThat(newer.ask(1).isGranted()).isFalse();
    assertThat(newer.isQueued()).isFalse();
    store.release("job", "holder");

    assertThat(newer.ask(2).isGranted()).isFalse();
    assertThat(older.ask(3).isGranted()).isTrue();
  }

  @OnBothClients
  void placesThatPollClaimATurnAtMostEveryFiftyMilliseconds(ClientKind client) throws Exception {
    RedisServer redis = redis("rename-command PUBLISH \"\"");
    WaitQueue.Place place =
        queueBehindHolder(client.store(redis.url()))
            .place("job", "rival", LONG_LEASE, 1, new Heard());
    List<Long> claims = new ArrayList<>();

    for (int i = 0; i < 3; i++) {
      await().until(() -> !place.ask(1).isGranted() && place.isQueued());
      claims.add(Long.parseLong(redis.text("HGET", PLACES, CLAIMED_AT)));
      place.takeOrLeave();
    }

    assertThat(List.of(claims.get(1) - claims.get(0), claims.get(2) - claims.get(1)))
        .allMatch(micros -> micros >= 50_000);
    assertThat(redis.number("PTTL", PLACES)).isNotEqualTo(-1);
  }

  @OnBothClients
  void aPlaceThatPollsDoesNotPassAnOlderOne(ClientKind client) throws Exception {
    RedisServer redis = redis("user default on nopass ~* &* +@all -subscribe");
    WaitQueue queue = queueBehindHolder(client.store(redis.url()));
    closing(new OtherWaiters(redis)).join("older");
    WaitQueue.Place place = queue.place("job", "newer", LONG_LEASE, 1, new Heard());
    Thread.sleep(150); // It would join an empty queue by now.

    place.ask(1);

    assertThat(StoredQueue.owners(redis)).containsExactly("older");
  }

  /** The other node's queue is never empty, so the lock is never free. */
  @OnBothClients
  void aNodeThatPollsGetsTurnsBesideOneThatIsTold(ClientKind client) {
    RedisServer redis = redis("user baton on >PASSWORD ~* &* +@all -subscribe");
    DistributedLock told = open(client, redis.url()).lock("job");
    DistributedLock polling = open(client, "redis://" + LOGIN + redis.address()).lock("job");
    Lease holder = take(told);
    AtomicInteger turnsOfTold = keepTaking(told, 8);
    await().until(() -> StoredQueue.waiters(redis, "job") == 8);
    AtomicInteger turnsOfPolling = keepTaking(polling, 8);

    holder.close();

    await().until(() -> turnsOfPolling.get() > 0);
    turnsOfTold.set(0);
    turnsOfPolling.set(0);
    await().until(() -> turnsOfTold.get() + turnsOfPolling.get() >= 200);
    assertThat(List.of(turnsOfTold.get(), turnsOfPolling.get())).allMatch(turns -> turns >= 20);
  }

  private AtomicInteger keepTaking(DistributedLock lock, int threads) {
    AtomicInteger turns = new AtomicInteger();
    for (int i = 0; i < threads; i++) {
      var unused =
          inBackground(
              () -> {
                while (true) {
                  try (Lease lease = lock.acquire(PATIENCE)) {
                    turns.incrementAndGet();
                    Thread.sleep(2);
                  }
                }
              });
    }
    return turns;
  }

  @OnBothClients
  void aWaiterThatAHolderCouldNotTellStartsToPoll(ClientKind client) throws Exception {
    RedisServer redis = redis();
    LOCKS.applyTo(redis);
    Lease holder = take(open(client, "redis://" + LOGIN + redis.address()).lock("job"));
    Locks locks = open(client, redis.url());
    Future<Lease> waiter = queueFor(locks.lock("job"), redis);

    holder.close();

    result(waiter).close();
    await().until(() -> redis.list("PUBSUB", "CHANNELS").isEmpty());
    assertPolls(locks, redis, redis.address());
  }
}
