package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.Abilities;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;

/** An application's store wraps Redis's, and puts a tenant in front of each name. */
class WrappedStoreTest extends RedisFixture {
  private final RedisServer redis = redis();

  @OnBothClients
  void aWrapperThatHandsOutTheInnerAbilitiesHasOneHolder(ClientKind client) throws Exception {
    Lease holder = take(job(new Naive(client.store(redis.url()))));
    DistributedLock rival = job(new Naive(client.store(redis.url())));

    assertThat(rival.tryAcquire(ofMillis(100))).isEmpty();
    assertThat(redis.list("KEYS", "*job")).containsExactly("lock:tenant:job");

    Future<Lease> waiter = waitFor(rival);
    holder.close();
    assertThat(result(waiter).fencingToken()).isGreaterThan(holder.fencingToken());
    assertThat(redis.list("KEYS", "*job")).containsExactly("lock:tenant:job");
  }

  @OnBothClients
  void forwardedAbilitiesKeepTheQueueUnderTheStoredName(ClientKind client) throws Exception {
    DistributedLock lock = job(new Forwarding(client.store(redis.url() + PATIENT)));
    Lease holder = take(lock);
    Future<Lease> waiter = waitFor(lock);
    await().until(() -> StoredQueue.waiters(redis, "tenant:job") == 1);

    holder.close();

    result(waiter).confirm();
    assertThat(redis.list("KEYS", "*job")).containsExactly("lock:tenant:job");
    assertThat(lock.holder().orElseThrow().owner()).isEqualTo(ownerOf(redis, "tenant:job"));
  }

  @OnBothClients
  void leasesAreRenewedUnderTheStoredNameThroughEitherWrapper(ClientKind client) throws Exception {
    Locks naive = open(Locks.builder().store(new Naive(client.store(redis.url()))));
    DistributedLock forwarding = job(new Forwarding(client.store(redis.url())));

    assertRenewed(
        take(naive.lock("other").withLease(SHORT_LEASE)), take(forwarding.withLease(SHORT_LEASE)));
  }

  private DistributedLock job(LockStore store) {
    return open(Locks.builder().store(store)).lock("job");
  }

  private interface Prefixing extends LockStore {
    LockStore wrapped();

    static String stored(String name) {
      return "tenant:" + name;
    }

    @Override
    default Attempt tryAcquire(String name, String owner, Duration lease) {
      return wrapped().tryAcquire(stored(name), owner, lease);
    }

    @Override
    default boolean renew(String name, String owner, Duration lease) {
      return wrapped().renew(stored(name), owner, lease);
    }

    @Override
    default boolean release(String name, String owner) {
      return wrapped().release(stored(name), owner);
    }

    @Override
    default void close() {
      wrapped().close();
    }
  }

  private record Naive(LockStore wrapped) implements Prefixing {
    @Override
    public <T> Optional<T> ability(Class<T> type) {
      return wrapped.ability(type);
    }
  }

  private record Forwarding(LockStore wrapped) implements Prefixing {
    @Override
    public <T> Optional<T> ability(Class<T> type) {
      return Abilities.forward(this, wrapped, type, Prefixing::stored);
    }
  }
}
