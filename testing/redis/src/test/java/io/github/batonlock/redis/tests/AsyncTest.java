package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.servers.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** The calls that return futures. */
class AsyncTest extends RedisFixture {
  private final RedisServer redis = redis();

  @OnBothClients
  void noCallWaitsForRedis(ClientKind client) throws Exception {
    Locks locks = open(client, redis.url() + "?timeout=20s");
    Lease confirmed = take(locks.lock("confirmed"));
    Lease released = take(locks.lock("released"));
    redis.freeze();

    Future<Lease> acquire = locks.lock("job").acquireAsync(PATIENCE);
    Future<Void> confirm = confirmed.confirmAsync();
    Future<Boolean> release = released.releaseAsync();

    assertThat(List.<Future<?>>of(acquire, confirm, release)).noneMatch(Future::isDone);
    redis.thaw();
    result(confirm);
    assertThat(result(release)).isTrue();
    assertThat(ownerOf(redis, "released")).isNull();
    assertThat(result(acquire).release()).isTrue();
  }

  @OnBothClients
  void aBusyLockIsEmptyOrATimeout(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url()).lock("job");
    take(lock);

    assertThat(result(lock.tryAcquireAsync(ofMillis(50)))).isEmpty();
    assertThatThrownBy(() -> result(lock.acquireAsync(ofMillis(50))))
        .hasCauseInstanceOf(LockTimeoutException.class);
  }

  @OnBothClients
  void anOutageIsAFailureAndNeverBusy(ClientKind client) {
    DistributedLock lock = open(client, redis.url()).lock("job");
    redis.kill();

    assertThatThrownBy(() -> result(lock.tryAcquireAsync(ofMillis(50))))
        .hasCauseInstanceOf(StoreUnavailableException.class);
  }

  @OnBothClients
  void aCancelledFutureLeavesTheQueue(ClientKind client) {
    DistributedLock lock = open(client, redis.url()).lock("job");
    take(lock);
    Future<Lease> waiter = lock.acquireAsync(LONG_LEASE);
    await().until(() -> StoredQueue.waiters(redis, "job") == 1);
    String owner = StoredQueue.owners(redis).get(0);
    Monitor monitor = closing(new Monitor(redis));

    waiter.cancel(false);

    // An empty queue would not show it, because a place also lapses by itself.
    await()
        .until(
            () ->
                monitor.commands().stream()
                    .anyMatch(c -> c.startsWith("lua ZREM") && c.endsWith(owner)));
    assertThat(StoredQueue.owners(redis)).isEmpty();
  }

  @OnBothClients
  void callAsyncHoldsTheLockUntilTheWorksStageCompletes(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url()).lock("job");
    CompletableFuture<Lease> started = new CompletableFuture<>();
    CompletableFuture<String> work = new CompletableFuture<>();
    Future<String> call =
        lock.callAsync(
            PATIENCE,
            lease -> {
              started.complete(lease);
              return work;
            });
    result(started).confirm();
    assertThat(lock.tryAcquire()).isEmpty();

    work.complete("done");

    assertThat(result(call)).isEqualTo("done");
    assertThat(ownerOf(redis, "job")).isNull();
  }

  @OnBothClients
  void aStageMayBlockOnTheSameClient(ClientKind client) throws Exception {
    Locks locks = open(client, redis.url());
    Lease holder = take(locks.lock("job"));
    Future<Boolean> stage =
        locks.lock("job").acquireAsync(PATIENCE).thenApply(lease -> lease.releaseAsync().join());
    await().until(() -> StoredQueue.waiters(redis, "job") == 1);

    holder.close();

    assertThat(result(stage)).isTrue();
  }
}
