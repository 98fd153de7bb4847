package io.github.batonlock.migration;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.testing.Eventually;
import io.github.batonlock.testing.Fixture;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A Redis for each test, and nodes on it. */
abstract class RedisFixture extends Fixture {
  RedisServer redis;

  @BeforeEach
  void startRedis() {
    redis = closing(RedisServer.start());
  }

  Locks batonNode() {
    return batonNode("");
  }

  /** Its timeout is long, so that a busy machine does not look like an outage. */
  Locks batonNode(String moreOptions) {
    return closing(Locks.open(redis.url() + "?timeout=20s" + moreOptions));
  }

  RedissonClient redissonNode() {
    return redissonNode(Eventually.PATIENCE);
  }

  RedissonClient redissonNode(Duration timeout) {
    Config config = new Config().setNettyThreads(2).setThreads(2);
    config
        .useSingleServer()
        .setAddress(redis.url())
        .setConnectionMinimumIdleSize(1)
        .setTimeout((int) timeout.toMillis());
    RedissonClient redisson = Redisson.create(config);
    closing(() -> redisson.shutdown(0, 2, SECONDS));
    return redisson;
  }
}
