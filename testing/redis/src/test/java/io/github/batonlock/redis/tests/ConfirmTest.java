package io.github.batonlock.redis.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.RedisServer;

/** {@link Lease#confirm} asks Redis now. These leases are too long for a renewal to come first. */
class ConfirmTest extends RedisFixture {
  private final RedisServer redis = redis();

  @OnBothClients
  void itRenewsTheLeaseInOneRequest(ClientKind client) {
    Lease lease = take(open(client, redis.url()).lock("job"));
    redis.call("PEXPIRE", "lock:job", 60_000);
    long before = scriptCalls(redis);

    lease.confirm();

    assertThat(scriptCalls(redis)).isEqualTo(before + 1);
    assertThat(redis.number("PTTL", "lock:job")).isGreaterThan(60_000);
  }

  @OnBothClients
  void itNoticesADeletedKeyAtOnce(ClientKind client) throws Exception {
    Lease lease = take(open(client, redis.url()).lock("job"));
    redis.call("DEL", "lock:job");
    assertThat(lease.isValid()).isTrue();

    assertThatThrownBy(lease::confirm).isInstanceOf(LeaseLostException.class);

    assertThat(result(lossOf(lease)).reason()).isEqualTo(Reason.GONE);
    assertThat(ownerOf(redis, "job")).isNull();
  }

  @OnBothClients
  void itsFutureFailsIfAnotherHasTheKey(ClientKind client) {
    Lease lease = take(open(client, redis.url()).lock("job"));
    redis.call("SET", "lock:job", "someone");

    assertThatThrownBy(() -> result(lease.confirmAsync()))
        .hasCauseInstanceOf(LeaseLostException.class);
  }

  @OnBothClients
  void anOutageThrowsAndDoesNotEndTheLease(ClientKind client) {
    FaultProxy proxy = proxyTo(redis);
    Lease lease = take(open(client, proxy.url()).lock("job"));
    proxy.loseReplies();

    assertThatThrownBy(lease::confirm).isInstanceOf(StoreUnavailableException.class);

    proxy.heal();
    assertThat(lease.release()).isTrue();
  }
}
