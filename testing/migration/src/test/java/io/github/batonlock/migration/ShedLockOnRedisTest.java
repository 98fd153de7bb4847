package io.github.batonlock.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class ShedLockOnRedisTest extends RedisFixture {
  private static final Duration AT_LEAST = Duration.ofMinutes(5);

  private LettuceConnectionFactory connections;
  private DistributedLock baton;

  @BeforeEach
  void connect() {
    connections = new LettuceConnectionFactory(redis.host(), redis.port());
    connections.start();
    closing(connections::destroy);
    baton = batonNode("&prefix=job-lock:default:").lock("report");
  }

  @Test
  void aNewNodeSkipsWhileAnOldOneRunsAndForItsLockAtLeastFor() {
    SimpleLock old = lock(new RedisLockProvider(connections), AT_LEAST).orElseThrow();

    assertThat(redis.list("KEYS", "*")).containsExactly("job-lock:default:report");
    assertThat(baton.tryAcquire()).isEmpty();
    old.unlock();
    assertThat(baton.tryAcquire()).isEmpty();
  }

  @Test
  void anOldNodeSkipsWhileANewOneRunsAndForItsHoldAtLeast() {
    LockProvider shedLock = new RedisLockProvider(connections);

    try (Lease lease = baton.holdAtLeast(AT_LEAST).tryAcquire().orElseThrow()) {
      assertThat(lock(shedLock, AT_LEAST)).isEmpty();
    }
    assertThat(lock(shedLock, AT_LEAST)).isEmpty();
  }

  @Test
  void byDefaultAnOldNodeThatOverrunsFreesBatonsLock() {
    assertThat(leaseSurvivesAnOverrunOf(new RedisLockProvider(connections))).isFalse();
  }

  @Test
  void withSafeUpdateItDoesNot() {
    LockProvider shedLock = new RedisLockProvider.Builder(connections).safeUpdate(true).build();

    assertThat(leaseSurvivesAnOverrunOf(shedLock)).isTrue();
  }

  private boolean leaseSurvivesAnOverrunOf(LockProvider shedLock) {
    SimpleLock old = lock(shedLock, Duration.ZERO).orElseThrow();
    redis.call("PEXPIRE", "job-lock:default:report", 0);
    Lease lease = baton.tryAcquire().orElseThrow();
    old.unlock();
    return lease.release();
  }

  private static Optional<SimpleLock> lock(LockProvider shedLock, Duration atLeast) {
    return shedLock.lock(
        new LockConfiguration(Instant.now(), "report", Duration.ofMinutes(30), atLeast));
  }
}
