package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.Locks;
import io.github.batonlock.redis.internal.config.RedisUrl;
import io.github.batonlock.servers.RedisServer;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The application uses up the Jedis pool that it shares with Baton. Lettuce has no pool. */
class SharedPoolTest extends RedisFixture {
  private static final int DEFAULT_POOL_SIZE = 8;

  @Test
  void anExhaustedPoolDelaysNoCallRenewalOrLoss() throws Exception {
    RedisServer redis = redis();
    OwnJedis client = closing(OwnJedis.of(RedisUrl.parse(redis.url())));
    Locks locks = open(Locks.builder().store(client.store()));
    Lease kept = take(locks.lock("kept").withLease(SHORT_LEASE));
    Lease doomed = take(locks.lock("doomed").withLease(SHORT_LEASE));
    for (int i = 0; i < DEFAULT_POOL_SIZE; i++) {
      var unused = inBackground(() -> client.jedis().blpop(0, "nothing-comes"));
    }
    await().until(() -> redis.info("blocked_clients").equals("" + DEFAULT_POOL_SIZE));
    Future<String> starved = inBackground(() -> client.get("key"));

    redis.call("DEL", "lock:doomed");

    assertThat(result(lossOf(doomed)).reason()).isEqualTo(Reason.GONE);
    Future<Lease> waiter = queueFor(locks.lock("kept"), redis);
    assertRenewed(kept);
    kept.close();
    assertThat(result(waiter).isValid()).isTrue();
    assertThat(starved).isNotDone();
  }
}
