package io.github.batonlock;

import static io.github.batonlock.sim.Network.only;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static io.github.batonlock.sim.Request.Kind.RELEASE;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.Request;
import io.github.batonlock.sim.SimulatedStore;
import io.github.batonlock.sim.Task;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Waiting on a store that has a queue. */
class HandOverTest extends SimulatedTest {
  private final SimulatedStore waiters = client("Q").withQueue();
  private final DistributedLock queued = open(waiters).lock("job");
  private final Lease held = take(rival);

  @Test
  void aHandOverCostsTheWaiterOneRequestToAcquireAndOneToRelease() {
    Lease lease = handOverTo(queued);
    assertThat(lease.fencingToken()).isGreaterThan(held.fencingToken());
    lease.close();

    world.sleep(ofMinutes(1));
    assertThat(waiters.requests).extracting(r -> r.kind).containsExactly(ACQUIRE, RELEASE);
    assertThat(waiters.openPlaces()).isZero();
  }

  @Test
  void aShortGrantStillHeldATenthOfASecondLaterIsRenewedToTheFullLease() {
    handOverTo(queued);

    world.sleep(ofMillis(99));
    assertThat(remaining()).isLessThan(ofSeconds(5));
    world.sleep(ofMillis(3));
    assertThat(remaining()).isGreaterThan(ofSeconds(29));
  }

  @Test
  void aGrantRunsFromWhenTheWaitersRequestWasSent() {
    Lease lease = handOverTo(queued);
    waiters.network = Network.SILENT;

    world.sleep(ofMillis(4300));
    assertThat(lease.isValid()).isTrue();
    world.sleep(ofMillis(110));
    assertThat(lease.isValid()).isFalse();
  }

  @Test
  void aGrantWithTooLittleTimeLeftOnlyWakesTheWaiter() {
    assertThat(handOverTo(queued.withLease(ofMillis(800))).isValid()).isTrue();
    assertThat(waiters.requests(ACQUIRE)).hasSize(2);
  }

  @Test
  void aGrantShorterThanTheMinimumIsExtendedBeforeWorkStarts() {
    handOverTo(queued.holdAtLeast(ofMinutes(5)));
    assertThat(remaining()).isGreaterThan(ofSeconds(299));
  }

  @Test
  void theTimeSpentWaitingDoesNotCountTowardsTheMaximum() {
    Lease lease = handOverTo(queued.holdAtMost(ofSeconds(2)));
    waiters.network = Network.SILENT;

    world.sleep(ofMillis(1900));
    assertThat(lease.isValid()).isTrue();
  }

  @Test
  void aWaiterAsksAboutOnceASecond() throws Exception {
    assertThat(queued.tryAcquire(ofSeconds(20))).isEmpty();
    assertThat(waiters.requests(ACQUIRE)).hasSizeBetween(21, 28);
  }

  @Test
  void aGrantWhoseMessageIsLostIsFoundByTheNextRequest() {
    waiters.network =
        new Network() {
          @Override
          public List<Trip> carry(Request request) {
            return HEALTHY.carry(request);
          }

          @Override
          public List<Long> announce(Request waiter) {
            return List.of();
          }
        };

    assertThat(handOverTo(queued).isValid()).isTrue();
    assertThat(now()).isBetween(ofMillis(750), ofMillis(1005));
  }

  @Test
  void aWaiterThatTimesOutHasLeftTheQueueWhenItReturns() throws Exception {
    assertThat(queued.tryAcquire(ofSeconds(1))).isEmpty();

    assertThat(server.waiting("job")).isZero();
    assertThat(waiters.openPlaces()).isZero();
  }

  @Test
  void aWaiterDoesNotStayLongForAStoreThatIgnoresItsLeaving() throws Exception {
    waiters.network = only(RELEASE, Network.SILENT);

    assertThat(queued.tryAcquire(ofSeconds(1))).isEmpty();
    assertThat(now()).isLessThan(ofMillis(1260));
  }

  @Test
  void aSlowLastAnswerLeavesNoTimeToStay() throws Exception {
    waiters.network = Network.slow(ZERO, ofMillis(1990));

    assertThat(queued.tryAcquire(ofMillis(1))).isEmpty();
    assertThat(now()).isLessThan(ofMillis(2002));
  }

  @Test
  void aWaiterInterruptedAtItsGrantPassesItOn() {
    Task<Lease> first = waiter(queued);
    SimulatedStore other = client("O").withQueue();
    Task<Lease> second = other.node.start("second", open(other).lock("job")::acquire);
    world.sleep(ofMillis(100));
    world.after(ofNanos(600_000), first::interrupt);
    held.close();
    Duration start = now();

    assertThat(first.failure()).isInstanceOf(InterruptedException.class);
    assertThat(second.join().fencingToken()).isEqualTo(held.fencingToken() + 2);
    assertThat(now().minus(start)).isLessThan(ofMillis(3));
  }

  @Test
  void extendingAGrantDoesNotTakeACallPastItsWaitAndOneTimeout() throws Exception {
    waiters.network = only(ACQUIRE, Network.slow(ZERO, ofMillis(1900)));
    world.after(ofMillis(50), () -> node.start("holder", held::release));
    Duration start = now();

    // The grant that is handed over is shorter than this minimum.
    assertThat(queued.holdAtLeast(ofSeconds(10)).tryAcquire(ofMillis(100))).isEmpty();

    assertThat(now().minus(start)).isLessThan(ofMillis(100).plus(waiters.timeout));
    world.sleep(ofMillis(5));
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aSingleTryDoesNotJoinTheQueue() {
    assertThat(queued.tryAcquire()).isEmpty();

    assertThat(server.waiting("job")).isZero();
    assertThat(waiters.requests).hasSize(1);
  }

  private Task<Lease> waiter(DistributedLock wanted) {
    Task<Lease> waiter = waiters.node.start("waiter", wanted::acquire);
    world.sleep(ofMillis(500));
    return waiter;
  }

  /** The holder releases half a second after the waiter's first request. */
  private Lease handOverTo(DistributedLock wanted) {
    Task<Lease> waiter = waiter(wanted);
    held.close();
    return waiter.join();
  }
}
