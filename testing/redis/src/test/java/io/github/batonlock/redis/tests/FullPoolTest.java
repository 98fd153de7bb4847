package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * More threads ask for locks than a pooled client has connections. The rest must wait in the
 * engine. In the pool they would use up their timeouts, and then break connections that work.
 */
class FullPoolTest extends RedisFixture {
  private static final int CALLERS = 200;
  private static final int CONNECTIONS_FOR_ASKS = 28;
  private static final Pattern NAME = Pattern.compile("job-\\d+");

  private final RedisServer redis = redis();

  @Test
  void callersThatGiveUpBeforeTheirTurnSendNothing() {
    Locks locks = open(ClientKind.JEDIS, redis.url() + PATIENT);
    warmUp(locks);
    Monitor monitor = closing(new Monitor(redis));
    redis.freeze();
    List<Thread> callers =
        IntStream.range(0, CALLERS)
            .mapToObj(i -> new Thread(() -> use(locks, "job-" + i)))
            .toList();
    try {
      callers.forEach(Thread::start);
      await().until(() -> count(callers, ".*WAITING") >= CALLERS - CONNECTIONS_FOR_ASKS);

      callers.forEach(Thread::interrupt);

      await().until(() -> count(callers, "TERMINATED") >= CALLERS - CONNECTIONS_FOR_ASKS);
    } finally {
      redis.thaw();
    }
    await().until(() -> count(callers, "TERMINATED") == CALLERS);
    locks.close();
    // The callers' own threads and Baton's were each sending as many asks as there are connections.
    assertThat(
            NAME.matcher(monitor.requests().toString())
                .results()
                .map(MatchResult::group)
                .distinct())
        .hasSizeBetween(CONNECTIONS_FOR_ASKS, 2 * CONNECTIONS_FOR_ASKS);
  }

  private static void use(Locks locks, String name) {
    try {
      locks.lock(name).acquire(LONG_LEASE).close();
    } catch (InterruptedException expected) {
      // The thread ends.
    }
  }

  private static long count(List<Thread> threads, String state) {
    return threads.stream().filter(thread -> thread.getState().name().matches(state)).count();
  }
}
