package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.servers.RedisServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** However many callers of one client wait for a name, they share 16 places in Redis. */
class LineTest extends RedisFixture {
  private static final int PLACES = 16;
  private static final int WAITERS = 50;

  private final RedisServer redis = redis();
  private final List<Future<?>> waiters = new ArrayList<>();
  private final List<Integer> served = new CopyOnWriteArrayList<>();
  private final List<Integer> queueLengths = new CopyOnWriteArrayList<>();

  @OnBothClients
  void futuresShareThePlacesAndAreServedInOrder(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url()).lock("job");
    Lease holder = take(lock);
    for (int i = 0; i < WAITERS; i++) {
      int waiter = i;
      waiters.add(lock.callAsync(LONG_LEASE, lease -> completedFuture(work(waiter))));
    }

    assertServedInOrderAfter(holder);
  }

  @OnBothClients
  void threadsShareThePlacesAndAreServedInOrder(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url()).lock("job");
    Lease holder = take(lock);
    for (int i = 0; i < WAITERS; i++) {
      int waiter = i;
      CompletableFuture<Thread> started = new CompletableFuture<>();
      waiters.add(
          inBackground(
              () -> {
                started.complete(Thread.currentThread());
                return lock.callWhenFree(LONG_LEASE, lease -> work(waiter));
              }));
      Thread thread = result(started);
      await().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
    }

    assertServedInOrderAfter(holder);
  }

  private int work(int waiter) {
    served.add(waiter);
    queueLengths.add(StoredQueue.owners(redis).size());
    return waiter;
  }

  private void assertServedInOrderAfter(Lease holder) throws Exception {
    await().until(() -> StoredQueue.waiters(redis, "job") >= PLACES);

    holder.close();
    for (Future<?> waiter : waiters) {
      result(waiter);
    }

    assertThat(served).isEqualTo(IntStream.range(0, WAITERS).boxed().toList());
    assertThat(Collections.max(queueLengths)).isLessThanOrEqualTo(PLACES);
    assertThat(ownerOf(redis, "job")).isNull();
  }
}
