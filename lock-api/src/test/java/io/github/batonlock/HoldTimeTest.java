package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.HOLD_AT_MOST;
import static io.github.batonlock.LeaseLostException.Reason.NOT_RENEWED;
import static io.github.batonlock.sim.Network.only;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static io.github.batonlock.sim.Request.Kind.RENEW;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.sim.Network;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code holdAtLeast} and {@code holdAtMost}. */
class HoldTimeTest extends SimulatedTest {
  private final DistributedLock fiveMinutes = lock.holdAtLeast(ofMinutes(5));

  @Test
  void anEarlyReleaseLeavesTheLockTakenForTheRestOfTheMinimum() throws Exception {
    Lease lease = take(lock.holdAtLeast(ofSeconds(5)));
    world.sleep(ofSeconds(1));

    assertThat(lease.release()).isTrue();
    assertThat(lock.tryAcquire()).isEmpty();
    assertRivalGetsInAt(ofSeconds(5));
  }

  @Test
  void aReleaseAfterTheMinimumFreesTheLock() {
    Lease lease = take(fiveMinutes);
    world.sleep(ofMinutes(6));
    lease.close();

    assertThat(isTaken()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 45})
  void theMinimumSurvivesACrash(int secondsOfWork) throws Exception {
    take(fiveMinutes);
    world.sleep(ofSeconds(secondsOfWork));
    node.pause(ofDays(1));

    assertRivalGetsInAt(ofMinutes(5));
  }

  @Test
  void aRetriedReleaseKeepsTheMinimumToo() throws Exception {
    Lease lease = take(lock.holdAtLeast(ofSeconds(5)));
    client.network = Network.DOWN;
    lease.close();
    world.after(ofSeconds(2), () -> client.network = Network.HEALTHY);

    assertRivalGetsInAt(ofSeconds(5));
  }

  @Test
  void anAcquireThatFailedKeepsNoMinimum() {
    client.network = only(ACQUIRE, Network.NO_REPLIES);
    assertThatThrownBy(fiveMinutes::tryAcquire).isInstanceOf(LockStoreException.class);

    world.sleep(ofMillis(2));
    assertThat(isTaken()).isFalse();
  }

  @Test
  void requestsAskForTheRestOfTheMinimumAndThenForTheLease() {
    take(lock.holdAtLeast(ofSeconds(55)));
    world.sleep(ofSeconds(41));

    assertThat(client.requests)
        .extracting(r -> r.lease.toSeconds())
        .containsExactly(55L, 45L, 35L, 30L, 30L);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 30, 95})
  void theMaximumEndsALeaseHoweverAliveItsHolderIs(int seconds) throws Exception {
    Lease lease = take(lock.holdAtMost(ofSeconds(seconds)));
    List<LeaseLostException> losses = lossesOf(lease);
    world.sleep(ofSeconds(seconds).minusMillis(400));
    assertThat(lease.isValid()).isTrue();

    assertRivalGetsInAt(ofSeconds(seconds));
    assertThat(losses).hasSize(1);
    assertLost(HOLD_AT_MOST, lease::close);
  }

  @Test
  void anOutageBeforeTheMaximumIsNotBlamedOnIt() {
    Lease lease = take(lock.holdAtMost(ofMinutes(5)));
    client.network = Network.DOWN;
    world.sleep(ofMinutes(6));

    assertLost(NOT_RENEWED, lease::ensureValid);
  }

  @Test
  void aRenewalThatLandsAfterTheReleaseDoesNotOutlastTheMinimum() {
    Lease lease = take(lock.holdAtLeast(ofSeconds(12)));
    client.network = Network.slow(ofMillis(500), ofMillis(1));
    world.sleep(ofMillis(10_100));
    assertThat(client.requests(RENEW)).hasSize(1);
    client.network = Network.HEALTHY;

    lease.close();

    world.sleep(ofMillis(1800));
    assertThat(isTaken()).isTrue();
    world.sleep(ofMillis(200));
    assertThat(isTaken()).isFalse();
  }

  @Test
  void theBuildersMaximumYieldsToALocksOwnAndToItsMinimum() {
    Locks capped = Locks.builder().store(client("C")).holdAtMost(ofMinutes(1)).build();
    List<Lease> leases =
        List.of(
            take(capped.lock("default")),
            take(capped.lock("minimum").holdAtLeast(ofMinutes(2))),
            take(capped.lock("own").holdAtMost(ofMinutes(3))));

    for (Lease lease : leases) {
      world.sleep(ofSeconds(55));
      assertThat(lease.isValid()).as(lease.name()).isTrue();
      world.sleep(ofSeconds(5));
      assertLost(HOLD_AT_MOST, lease::ensureValid);
    }
  }

  @Test
  void aMinimumAboveTheMaximumIsRefusedInEitherOrder() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fiveMinutes.holdAtMost(ofMinutes(4)))
        .withMessageContainingAll("holdAtLeast (PT5M)", "holdAtMost (PT4M)");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> lock.holdAtMost(ofMinutes(4)).holdAtLeast(ofMinutes(5)));
  }

  private void assertRivalGetsInAt(Duration time) throws InterruptedException {
    rival.acquire(ofHours(1));
    assertThat(now()).isBetween(time, time.plusMillis(10));
  }
}
