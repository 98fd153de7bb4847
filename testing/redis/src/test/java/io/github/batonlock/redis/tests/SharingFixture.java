package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.StoredFormatTest.HOLDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.List;

/** For tests that share the name "job" by hand, with no engine in front of the store. */
abstract class SharingFixture extends RedisFixture {
  static final int ANY = Integer.MAX_VALUE;

  /** The end of an owner id that makes its place among {@link OtherWaiters} a reader's. */
  static final String READS = "/" + ANY;

  final RedisServer redis = redis();

  LockStore store(ClientKind client) {
    return closing(client.store(redis.url()));
  }

  static WaitQueue queueOf(LockStore store) {
    return store.ability(WaitQueue.class).orElseThrow();
  }

  static Attempt tryToShare(LockStore store, String owner, Duration lease, int limit) {
    return ((Sharing) store).tryAcquire("job", owner, lease, limit);
  }

  static long share(LockStore store, String owner, int limit) {
    return share(store, owner, LONG_LEASE, limit);
  }

  static long share(LockStore store, String owner, Duration lease, int limit) {
    Attempt attempt = tryToShare(store, owner, lease, limit);
    assertThat(attempt.isGranted()).as("%s is let in", owner).isTrue();
    return attempt.fencingToken();
  }

  /** The owner ids that share the name, lapsed or not. */
  List<String> sharers() {
    return redis.list("ZRANGEBYSCORE", HOLDERS, "(" + ANY, "+inf");
  }
}
