package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.sim.Network.only;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static io.github.batonlock.sim.Request.Kind.RELEASE;
import static io.github.batonlock.sim.Request.Kind.RENEW;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AcquireTest extends SimulatedTest {
  @Test
  void aFreeLockCostsOneRequestToTakeAndOneToRelease() {
    try (Lease lease = take(lock)) {
      assertThat(lease.name()).isEqualTo("job");
      assertThat(lease.isValid()).isTrue();
    }
    world.sleep(ofMinutes(1));

    assertThat(client.requests).extracting(r -> r.kind).containsExactly(ACQUIRE, RELEASE);
    assertThat(client.requests.get(0).lease).isEqualTo(ofSeconds(30));
    assertThat(node.jobsGiven()).isZero();
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aBusyLockIsEmptyOrFalseAfterOneRequestEach() {
    take(rival);

    assertThat(lock.tryAcquire()).isEmpty();
    assertThat(lock.runIfFree(lease -> fail("ran under a busy lock"))).isFalse();
    world.sleep(ofSeconds(1));
    assertThat(client.requests).hasSize(2);
  }

  @Test
  void aLeaseCarriesTheStoresToken() {
    take(rival).close();
    assertThat(take(lock).fencingToken()).isEqualTo(2);
  }

  @Test
  void anOutageIsAnExceptionAndNeverBusy() {
    client.network = Network.DOWN;

    assertThatThrownBy(lock::tryAcquire).isInstanceOf(StoreUnavailableException.class);
    assertThatThrownBy(() -> lock.runIfFree(lease -> fail("ran in an outage")))
        .isInstanceOf(StoreUnavailableException.class);
  }

  @Test
  void whateverElseAStoreThrowsIsWrapped() {
    RuntimeException bug = new ArithmeticException("a bug");
    client.network = Network.failing(bug);

    assertThatThrownBy(lock::tryAcquire)
        .isExactlyInstanceOf(LockStoreException.class)
        .hasCause(bug);
  }

  @Test
  void anAcquireWhoseReplyIsLostIsReleasedInTheBackground() {
    client.network = Network.NO_REPLIES;
    assertThatThrownBy(lock::tryAcquire).isInstanceOf(LockStoreException.class);
    assertThat(isTaken()).isTrue();

    world.sleep(ofMillis(2));
    assertThat(isTaken()).isFalse();
  }

  @Test
  void anAcquireThatArrivesAfterItsCleanUpLastsOneLeaseUnrenewed() {
    client.network = only(ACQUIRE, Network.slow(ofSeconds(5), ZERO));
    assertThatThrownBy(lock::tryAcquire).isInstanceOf(LockStoreException.class);

    world.sleep(ofSeconds(32));
    assertThat(isTaken()).isTrue();
    world.sleep(ofSeconds(2));
    assertThat(isTaken()).isFalse();
    assertThat(client.requests(RENEW)).isEmpty();
  }

  @Test
  void aGrantThatComesAfterItsDeadlineIsRefusedWithAdvice() {
    client.network = Network.slow(ZERO, ofMillis(95));

    assertThatThrownBy(lock.withLease(ofMillis(100))::tryAcquire)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContainingAll("took 95 ms", "100 ms", "longer lease");
  }

  @Test
  void aSingleTryWorksOnAnInterruptedThreadAndKeepsTheFlag() {
    Thread.currentThread().interrupt();

    assertThat(lock.tryAcquire()).isPresent();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aSingleTryCutShortByAnInterruptFailsKeepsTheFlagAndHoldsNothing() {
    client.network = only(ACQUIRE, Network.NO_REPLIES);
    Task<Boolean> caller =
        node.start(
            "caller",
            () -> {
              assertThatThrownBy(lock::tryAcquire).isInstanceOf(LockStoreException.class);
              return Thread.interrupted();
            });
    world.after(ofMillis(10), caller::interrupt);

    assertThat(caller.join()).isTrue();
    world.sleep(ofMillis(2));
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aTaskRunsUnderTheLockAndReleasesItEvenIfItThrows() {
    IOException thrown = new IOException("disk full");

    assertThat(lock.runIfFree(lease -> assertThat(rival.tryAcquire()).isEmpty())).isTrue();
    assertThatThrownBy(
            () ->
                lock.runIfFree(
                    lease -> {
                      throw thrown;
                    }))
        .isSameAs(thrown);
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aTaskThatOutlivedItsLeaseThrowsAfterwards() {
    assertLost(GONE, () -> lock.runIfFree(lease -> loseTheLock()));
  }

  @Test
  void aTaskMayThrowTheLossItself() {
    assertLost(
        GONE,
        () ->
            lock.runIfFree(
                lease -> {
                  loseTheLock();
                  lease.ensureValid();
                }));
  }

  @Test
  void theCallsWithAResultReturnItAndRelease() throws Exception {
    assertThat(lock.callIfFree(Lease::fencingToken)).contains(1L);
    assertThat(lock.callWhenFree(ofSeconds(1), Lease::fencingToken)).isEqualTo(2L);
    assertThat(lock.<String, RuntimeException>callWhenFree(ofSeconds(1), lease -> null)).isNull();
    assertThat(isTaken()).isFalse();
  }

  @Test
  void callIfFreeIsEmptyOnlyIfTheLockIsBusy() {
    assertThatThrownBy(() -> lock.callIfFree(lease -> null))
        .isInstanceOf(NullPointerException.class);

    take(rival);
    assertThat(lock.callIfFree(Lease::name)).isEmpty();
  }

  @Test
  void runWhenFreeWaitsAndRunsNothingIfItTimesOut() throws Exception {
    take(rival.holdAtMost(ofSeconds(5)));
    List<Long> tokens = new ArrayList<>();
    LockedTask<RuntimeException> task = lease -> tokens.add(lease.fencingToken());

    assertThatThrownBy(() -> lock.runWhenFree(ofSeconds(1), task))
        .isInstanceOf(LockTimeoutException.class);
    lock.runWhenFree(ofSeconds(10), task);

    assertThat(tokens).containsExactly(2L);
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aGrantThatWasSlowOnceIsAskedForAgain() {
    client.network =
        request ->
            (client.requests.size() == 1
                    ? Network.slow(ofMillis(1500), ofMillis(1))
                    : Network.HEALTHY)
                .carry(request);

    assertThat(lock.withLease(ofSeconds(1)).runIfFree(Lease::ensureValid)).isTrue();
  }

  @Test
  void noMessageSuggestsThatALockWasHeldIfItsAcquireFailed() {
    client.network = Network.DOWN;

    assertThatThrownBy(lock::tryAcquire).isInstanceOf(StoreUnavailableException.class);
    world.sleep(ofSeconds(60));

    assertThat(log.messages()).isEmpty();
  }

  @Test
  void changingALocksTermsLeavesTheOriginalAlone() {
    take(lock.withLease(ofSeconds(5)).holdAtLeast(ZERO).holdAtMost(ofSeconds(9))).close();
    take(lock).close();

    assertThat(client.requests(ACQUIRE))
        .extracting(r -> r.lease)
        .containsExactly(ofSeconds(5), ofSeconds(30));
  }
}
