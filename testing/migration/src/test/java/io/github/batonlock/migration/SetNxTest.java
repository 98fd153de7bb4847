package io.github.batonlock.migration;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class SetNxTest extends RedisFixture {
  private static final String KEY = "jobs:report";

  @Test
  void withAnEmptyPrefixOldAndNewNodesExcludeEachOther() throws Exception {
    DistributedLock lock = batonNode("&prefix=&handover=false").lock(KEY);

    assertThat(oldNodeLocks()).isTrue();
    assertThat(lock.tryAcquire()).isEmpty();
    Future<Lease> waiter = lock.acquireAsync(PATIENCE);
    redis.call("DEL", KEY);

    try (Lease lease = result(waiter)) {
      assertThat(oldNodeLocks()).isFalse();
    }
    assertThat(oldNodeLocks()).isTrue();
  }

  @Test
  void anUnconditionalDelDeletesBatonsLock() {
    Lease lease = batonNode("&prefix=&handover=false").lock(KEY).tryAcquire().orElseThrow();

    redis.call("DEL", KEY);

    assertThat(oldNodeLocks()).isTrue();
    assertThat(lease.release()).isFalse();
  }

  @Test
  void withHandoverAReleaseLeavesAnOldNodeNoGap() throws Exception {
    Lease first = batonNode("&prefix=").lock(KEY).tryAcquire().orElseThrow();
    Future<Lease> waiter = batonNode("&prefix=").lock(KEY).acquireAsync(PATIENCE);
    await().until(() -> !redis.list("KEYS", "*queue*").isEmpty());

    first.close();

    assertThat(oldNodeLocks()).isFalse();
    result(waiter).close();
  }

  private boolean oldNodeLocks() {
    return redis.call("SET", KEY, "old-node", "NX", "PX", 600_000) != null;
  }
}
