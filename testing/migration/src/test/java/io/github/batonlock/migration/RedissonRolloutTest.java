package io.github.batonlock.migration;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.Locks;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Nodes of two releases side by side. Each runs work under its release's locks. */
class RedissonRolloutTest extends RedisFixture {
  enum Release {
    OLD,
    BRIDGE,
    NEW
  }

  private static void bridge(RedissonClient redisson, Locks locks, Runnable work) {
    Lock oldLock = redisson.getLock("stock");
    Lock newLock = locks.lock("stock").asJdkLock();
    oldLock.lock();
    try {
      newLock.lock();
      try {
        work.run();
      } finally {
        newLock.unlock();
      }
    } finally {
      oldLock.unlock();
    }
  }

  @ParameterizedTest
  @CsvSource({"OLD, BRIDGE", "BRIDGE, OLD", "BRIDGE, BRIDGE", "BRIDGE, NEW", "NEW, BRIDGE"})
  void aNodeWaitsForAHolderOfTheNeighbouringRelease(Release holder, Release waiter)
      throws Exception {
    assertThat(overlap(node(holder), node(waiter))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"OLD, NEW", "NEW, OLD"})
  void withoutTheBridgeOldAndNewNodesOverlap(Release holder, Release waiter) throws Exception {
    assertThat(overlap(node(holder), node(waiter))).isTrue();
  }

  @Test
  void aBridgeThatLosesBatonsLockStillFreesRedissons() {
    Executor bridge = node(Release.BRIDGE);

    assertThatThrownBy(() -> bridge.execute(() -> redis.call("DEL", "lock:stock")))
        .isInstanceOf(LeaseLostException.class);

    assertThat(redis.number("EXISTS", "stock")).isZero();
  }

  @Test
  void onOneKeyBatonSeesBusyAndRedissonFails() {
    RLock before = redissonNode().getLock("lock:stock");
    Locks locks = batonNode();

    assertThat(before.tryLock()).isTrue();
    assertThat(locks.lock("stock").tryAcquire()).isEmpty();
    before.unlock();

    try (Lease lease = locks.lock("stock").tryAcquire().orElseThrow()) {
      assertThatThrownBy(before::tryLock).hasMessageContaining("WRONGTYPE");
    }
  }

  /** Whether the second gets in while the first holds. Both must get in at some time. */
  private boolean overlap(Executor first, Executor second) throws Exception {
    AtomicBoolean secondRan = new AtomicBoolean();
    AtomicBoolean overlapped = new AtomicBoolean();
    CompletableFuture<Void> firstHolds = new CompletableFuture<>();
    Future<Boolean> secondCall =
        inBackground(
            () -> {
              result(firstHolds);
              second.execute(() -> secondRan.set(true));
              return secondRan.get();
            });

    first.execute(
        () -> {
          firstHolds.complete(null);
          await().until(() -> secondRan.get() || someoneWaits());
          overlapped.set(secondRan.get());
        });

    assertThat(result(secondCall)).isTrue();
    return overlapped.get();
  }

  private boolean someoneWaits() {
    return !redis.list("PUBSUB", "CHANNELS", "redisson_lock__channel*").isEmpty()
        || !redis.list("KEYS", "lock:*queue*").isEmpty();
  }

  private Executor node(Release release) {
    return switch (release) {
      case OLD -> under(redissonNode().getLock("stock"));
      case NEW -> under(batonNode().lock("stock").asJdkLock());
      case BRIDGE -> {
        RedissonClient redisson = redissonNode();
        Locks locks = batonNode();
        yield work -> bridge(redisson, locks, work);
      }
    };
  }

  private static Executor under(Lock lock) {
    return work -> {
      lock.lock();
      try {
        work.run();
      } finally {
        lock.unlock();
      }
    };
  }
}
