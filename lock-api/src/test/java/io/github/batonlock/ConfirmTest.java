package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.LeaseLostException.Reason.RELEASED;
import static io.github.batonlock.sim.Request.Kind.RENEW;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.sim.Network;
import org.junit.jupiter.api.Test;

class ConfirmTest extends SimulatedTest {
  @Test
  void aConfirmationIsAnOrdinaryRenewal() {
    Lease lease = take(lock.holdAtMost(ofSeconds(32)));
    world.sleep(ofSeconds(5));

    lease.confirm();

    assertThat(client.requests(RENEW)).hasSize(1);
    assertThat(remaining()).isBetween(ofSeconds(26), ofSeconds(27));
  }

  @Test
  void aLockThatTheStoreHasLostIsNoticedAtOnce() {
    Lease lease = take(lock);
    server.delete("job");

    assertLost(GONE, lease::confirm);
    assertThat(lease.isValid()).isFalse();
  }

  @Test
  void anOutageThrowsAndDoesNotEndTheLease() {
    Lease lease = take(lock);
    client.network = Network.DOWN;

    assertThatThrownBy(lease::confirm).isInstanceOf(StoreUnavailableException.class);
    assertThat(world.failureOf(lease.confirmAsync())).isInstanceOf(StoreUnavailableException.class);
    assertThat(lease.isValid()).isTrue();
  }

  @Test
  void aReleasedLeaseIsNotRenewed() {
    Lease lease = take(lock);
    lease.close();

    assertLost(RELEASED, lease::confirm);
    assertThat(world.failureOf(lease.confirmAsync())).isInstanceOf(LeaseLostException.class);
    assertThat(client.requests(RENEW)).isEmpty();
  }
}
