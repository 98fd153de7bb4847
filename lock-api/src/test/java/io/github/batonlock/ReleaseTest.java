package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.LeaseLostException.Reason.NOT_RENEWED;
import static io.github.batonlock.LeaseLostException.Reason.RELEASED;
import static io.github.batonlock.sim.Request.Kind.RELEASE;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.sim.Network;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReleaseTest extends SimulatedTest {
  private final Lease lease = take(lock);
  private final List<LeaseLostException> losses = lossesOf(lease);

  @Test
  void releasingTwiceSendsOneRequestAndRepeatsTheAnswer() {
    assertThat(lease.release()).isTrue();
    assertThat(lease.release()).isTrue();
    lease.close();

    assertThat(client.requests(RELEASE)).hasSize(1);
    assertLost(RELEASED, lease::ensureValid);
  }

  @Test
  void aLeaseIsInvalidBeforeItsReleaseIsSent() {
    List<Boolean> validWhenSent = new ArrayList<>();
    client.network =
        request -> {
          validWhenSent.add(lease.isValid());
          return Network.HEALTHY.carry(request);
        };
    lease.close();

    assertThat(validWhenSent).containsExactly(false);
  }

  @Test
  void anyThreadMayRelease() {
    assertThat(node.start("other", lease::release).join()).isTrue();
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aReleaseWorksOnAnInterruptedThreadAndKeepsTheFlag() {
    Thread.currentThread().interrupt();
    lease.close();

    assertThat(isTaken()).isFalse();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aReleaseThatFindsTheLockGoneReportsTheLossOnce() {
    server.delete("job");

    assertLost(GONE, lease::close);
    lease.close();
    assertThat(lease.release()).isFalse();
    world.sleep(ofMinutes(1));
    assertThat(losses).hasSize(1);
  }

  @Test
  void notYoursAfterTheDeadlineIsNoLoss() {
    client.timeout = ofMinutes(1);
    client.network = Network.slow(ofSeconds(31), ZERO);

    assertThat(lease.release()).isTrue();
    world.sleep(ofSeconds(1));
    assertThat(losses).isEmpty();
  }

  @Test
  void aReleaseThatCannotReachTheStoreSucceedsAndIsRetried() {
    client.network = Network.DOWN;
    lease.close();
    world.sleep(ofSeconds(10));
    assertThat(isTaken()).isTrue();

    client.network = Network.HEALTHY;
    world.sleep(ofMillis(510));
    assertThat(isTaken()).isFalse();
    assertThat(losses).isEmpty();
  }

  @Test
  void retriesEndOnceTheLockHasLapsed() {
    client.network = Network.DOWN;
    lease.close();

    world.sleep(ofSeconds(29));
    assertThat(node.isIdle()).isFalse();
    world.sleep(ofSeconds(2));
    assertThat(node.isIdle()).isTrue();
  }

  @Test
  void releasingALeaseLostToAnOutageFreesWhatAnUnansweredRenewalKept() {
    client.network = Network.NO_REPLIES;
    world.sleep(ofSeconds(35));
    client.network = Network.HEALTHY;
    assertThat(isTaken()).isTrue();

    assertLost(NOT_RENEWED, lease::close);
    assertThat(isTaken()).isFalse();
  }
}
