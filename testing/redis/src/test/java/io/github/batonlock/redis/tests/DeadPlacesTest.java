package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.StoredFormatTest.PLACES;
import static io.github.batonlock.redis.tests.StoredFormatTest.QUEUE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.servers.RedisServer;

/** A killed process has left 10,000 places. A script blocks all of Redis, so each drops a few. */
class DeadPlacesTest extends RedisFixture {
  private static final int DEAD = 10_000;

  private final RedisServer redis = redis();
  private final String url = redis.url() + "?timeout=20s";

  @OnBothClients
  void aReleaseReachesTheLiveWaiterBehindThem(ClientKind client) {
    Lease holder = take(open(client, url).lock("job"));
    addDeadPlaces();
    closing(new OtherWaiters(redis)).join("live");
    Monitor monitor = closing(new Monitor(redis));

    assertThat(holder.release()).isTrue();

    assertThat(ownerOf(redis, "job")).isEqualTo("live");
    assertAllWereDroppedByHundreds(monitor);
  }

  @OnBothClients
  void anAcquireTakesTheFreeLockInSpiteOfThem(ClientKind client) {
    DistributedLock lock = open(client, url).lock("job");
    addDeadPlaces();
    Monitor monitor = closing(new Monitor(redis));

    take(lock).confirm();

    assertAllWereDroppedByHundreds(monitor);
  }

  private void addDeadPlaces() {
    String script =
        """
        for i = 1, ARGV[1] do
          redis.call('ZADD', KEYS[1], i, 'dead-' .. i)
          redis.call('HSET', KEYS[2], 'dead-' .. i, '9000000000000000 7.3 5000 lock:grants:unheard')
        end""";
    redis.call("EVAL", script, 2, QUEUE, PLACES, DEAD);
  }

  private void assertAllWereDroppedByHundreds(Monitor monitor) {
    int mostInOneScript = 0;
    int inThisScript = 0;
    for (String command : monitor.commands()) {
      if (command.startsWith("client")) {
        inThisScript = 0;
      } else if (command.startsWith("lua ZREM") && command.contains(" dead-")) {
        mostInOneScript = Math.max(mostInOneScript, ++inThisScript);
      }
    }
    assertThat(mostInOneScript).isBetween(1, 100);
    assertThat(redis.number("EXISTS", QUEUE, PLACES)).isZero();
  }
}
