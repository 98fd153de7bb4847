package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.RedisServer;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

/** Use leaves nothing behind. These keep both cores busy, so they run apart from timed tests. */
@Isolated
@Tag("long")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class GrowthTest extends RedisFixture {
  private static final int HASH_SLOTS = 16_384;

  private final RedisServer redis = redis();

  @OnBothClients
  void neitherTheJvmNorRedisGrowsWithTheNamesUsed(ClientKind client) throws Exception {
    // More names than slots, so that a key for each name would show in Redis. The heap is measured
    // over 10,000 of them, and keeping only their strings would take 560 kB.
    assertNoGrowth(client, 20_000, 250_000);
  }

  @Tag("slow")
  @OnBothClients
  void neitherTheJvmNorRedisGrowsWithAMillionNames(ClientKind client) throws Exception {
    assertNoGrowth(client, 1_000_000, 500_000);
  }

  private void assertNoGrowth(ClientKind client, int names, long heapLimit) throws Exception {
    ChildJvm child =
        closing(ChildJvm.start(client, redis.url(), "use-names", Integer.toString(names)));

    assertThat(Long.parseLong(child.answer()))
        .as("growth of the live heap in bytes")
        .isLessThan(heapLimit);
    assertThat(scriptCalls(redis)).isGreaterThanOrEqualTo(2L * names);
    long keys = redis.number("DBSIZE");
    assertThat(keys).isLessThanOrEqualTo(HASH_SLOTS);
    assertThat(redis.info("db0")).startsWith("keys=" + keys + ",expires=" + keys + ",");
  }

  @OnBothClients
  void aThousandOpensAndClosesLeaveNoThreadOrConnection(ClientKind client) throws Exception {
    ChildJvm child = closing(ChildJvm.start(client, redis.url(), "open-and-close", "1000"));

    assertThat(child.answer()).as("threads left").isEqualTo("[]");
    await().until(() -> redis.info("connected_clients").equals("1"));
    child.proceed();
    child.assertExitsByItself();
  }
}
