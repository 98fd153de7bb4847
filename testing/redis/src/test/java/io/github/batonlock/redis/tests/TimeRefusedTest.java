package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.DocumentedAcl.HAND_OVER;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOCKS;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOGIN;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Scripts may not call {@code TIME}, as on ElastiCache Serverless. */
class TimeRefusedTest extends RedisFixture {
  @OnBothClients
  void everyOperationWorksUnderTheLeastAclWithoutTime(ClientKind client) throws Exception {
    RedisServer redis = redis();
    DocumentedAcl.apply(redis, LOCKS, HAND_OVER);
    redis.call("ACL", "SETUSER", "baton", "-time");

    useEveryOperation(open(client, "redis://" + LOGIN + redis.address()).lock("job"), redis);
  }

  @OnBothClients
  void everyOperationWorksWhereTimeIsUnknown(ClientKind client) throws Exception {
    RedisServer redis = withoutTime();

    useEveryOperation(open(client, redis.url()).lock("job"), redis);
  }

  private void useEveryOperation(DistributedLock lock, RedisServer redis) throws Exception {
    Lease first = take(lock);
    assertThat(lock.holder()).isPresent();
    assertThat(lock.tryAcquire(ofMillis(20))).isEmpty();
    await().until(() -> StoredQueue.owners(redis).isEmpty());
    Future<Lease> second = queueFor(lock.holdAtLeast(ofMillis(200)), redis);
    Future<Lease> third = queueFor(lock, redis);
    long start = System.nanoTime();

    first.close();
    result(second).confirm();
    result(second).close();
    result(third).close();

    assertThat(since(start)).isGreaterThanOrEqualTo(ofMillis(199));
    assertThat(List.of(first, result(second), result(third)))
        .map(Lease::fencingToken)
        .isSorted()
        .doesNotHaveDuplicates();
    String counter = redis.list("KEYS", "*fence").get(0);
    assertThat(redis.number("PTTL", counter))
        .isBetween(ofDays(29).toMillis(), ofDays(30).toMillis());
  }

  @OnBothClients
  void tokensRiseAcrossUsersWithAndWithoutTimeAndAcrossALostCounter(ClientKind client) {
    RedisServer redis = redis();
    LOCKS.applyTo(redis);
    redis.call("ACL", "SETUSER", "baton", "-time");
    LockStore with = closing(client.store(redis.url()));
    LockStore without = closing(client.store("redis://" + LOGIN + redis.address()));
    List<Long> tokens = new ArrayList<>();

    for (LockStore afterLoss : List.of(without, with, without, without)) {
      redis.call("FLUSHALL");
      tokens.add(nextToken(afterLoss));
      for (int i = 0; i < 100; i++) {
        tokens.add(nextToken(i % 3 == 0 ? with : without));
      }
    }

    assertThat(tokens).isSorted().doesNotHaveDuplicates();
  }

  private static long nextToken(LockStore store) {
    long token = store.tryAcquire("job", "owner", LONG_LEASE).fencingToken();
    store.release("job", "owner");
    return token;
  }

  @OnBothClients
  void placesThatComeWithinOneMillisecondKeepTheirOrder(ClientKind client) {
    RedisServer redis = withoutTime();
    WaitQueue queue = queueBehindHolder(client.store(redis.url() + PATIENT));
    // Redis would put equal scores in alphabetical order, which is the reverse.
    List<String> owners = IntStream.range(0, 100).mapToObj(i -> "owner" + (999 - i)).toList();

    owners.forEach(owner -> queue.place("job", owner, LONG_LEASE, 1, new Heard()).ask(1));

    assertThat(StoredQueue.owners(redis)).isEqualTo(owners);
  }

  private RedisServer withoutTime() {
    return redis("rename-command TIME \"\"");
  }
}
