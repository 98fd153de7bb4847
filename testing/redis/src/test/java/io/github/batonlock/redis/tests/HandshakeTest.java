package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.testing.Warnings;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Baton works behind a proxy that hangs up on each command that a lock does not need. */
class HandshakeTest extends RedisFixture {
  private final RedisServer redis = redis("requirepass word");

  /** An application's Jedis client makes the connections itself, with its own handshake. */
  @ParameterizedTest(name = "{0}")
  @EnumSource(names = {"JEDIS", "LETTUCE", "OWN_LETTUCE"})
  void onlyTheEvictionCheckIsHungUpOnAndNobodyNotices(ClientKind client) throws Exception {
    Warnings warnings = closing(new Warnings());
    HangingUpProxy proxy =
        closing(new HangingUpProxy(redis, "AUTH", "EVAL", "EVALSHA", "SUBSCRIBE", "PUBLISH"));
    Locks locks = open(client, "redis://default:word@" + proxy.address());

    Lease holder = take(locks.lock("job"));
    Future<Lease> waiter = queueFor(locks.lock("job"), redis);
    holder.close();

    assertThat(result(waiter).release()).isTrue();
    assertThat(proxy.refused()).containsExactly("INFO");
    assertThat(warnings.containing(proxy.address())).isEmpty();
  }

  @OnBothClients
  void waitersPollWhereSubscribeIsHungUpOn(ClientKind client) throws Exception {
    HangingUpProxy proxy = closing(new HangingUpProxy(redis, "AUTH", "EVAL", "EVALSHA"));
    Locks locks = open(client, "redis://:word@" + proxy.address());
    Lease holder = take(locks.lock("job"));
    Future<Lease> waiter = waitFor(locks.lock("job"));
    await().until(() -> proxy.refused().contains("SUBSCRIBE"));

    holder.close();

    assertThat(result(waiter).release()).isTrue();
    assertThat(proxy.refused()).containsOnly("INFO", "SUBSCRIBE");
  }

  @OnBothClients
  void aMissingPasswordStillFailsTheOpen(ClientKind client) throws Exception {
    HangingUpProxy proxy = closing(new HangingUpProxy(redis, "EVAL", "EVALSHA"));

    assertThatThrownBy(() -> open(client, "redis://" + proxy.address()))
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("NOAUTH");
  }
}
