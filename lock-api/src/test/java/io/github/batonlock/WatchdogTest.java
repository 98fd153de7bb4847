package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.LeaseLostException.Reason.NOT_RENEWED;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static io.github.batonlock.sim.Request.Kind.RENEW;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.internal.LossFeed;
import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.SimulatedStore;
import io.github.batonlock.spi.BatchRenewal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WatchdogTest extends SimulatedTest {
  private final SimulatedStore batching = client("B").withBatches();
  private final Locks batched = open(batching);

  @Test
  void aLeaseIsRenewedEveryThirdOfItUntilItIsReleased() {
    Lease lease = take(lock);
    world.sleep(ofSeconds(3605));

    assertThat(lease.isValid()).isTrue();
    assertThat(lease.release()).isTrue();
    world.sleep(ofMinutes(5));
    assertThat(client.requests(RENEW)).hasSize(360).allMatch(r -> r.lease.equals(ofSeconds(30)));
    assertThat(node.isIdle()).isTrue();
  }

  @Test
  void anOutageShorterThanTheLeaseIsSurvivedAndLoggedWithoutAFlood() {
    Lease lease = take(lock);
    client.network = Network.DOWN;
    world.sleep(ofSeconds(29));
    client.network = Network.HEALTHY;
    world.sleep(ofMinutes(2));

    assertThat(lease.isValid()).isTrue();
    assertThat(log.messages()).hasSize(2).allMatch(m -> m.startsWith("Could not renew 'job'"));
  }

  @Test
  void aLeaseCountsFromWhenItsRequestWasSentLessAMargin() {
    client.network = Network.slow(ofSeconds(1), ofMillis(500));
    Lease lease = take(lock);
    client.network = Network.SILENT;

    world.sleep(ofMillis(29_649).minus(now()));
    assertThat(lease.isValid()).isTrue();
    world.sleep(ofMillis(1));
    assertThat(lease.isValid()).isFalse();
  }

  @Test
  void aHolderThatIsCutOffIsToldBeforeAnyoneGetsInEvenIfItsRenewalIsStuck() throws Exception {
    List<LeaseLostException> losses = lossesOf(take(lock));
    client.timeout = ofDays(1);
    client.network = Network.SILENT;

    rival.acquire();
    assertThat(losses).extracting(LeaseLostException::reason).containsExactly(NOT_RENEWED);
  }

  @Test
  void aLossNamesItsLockAndCarriesTheLastStoreFailure() {
    Lease lease = take(lock);
    client.network = Network.DOWN;
    world.sleep(ofSeconds(30));

    assertThatThrownBy(lease::ensureValid)
        .hasMessage("Lost the lease on 'job': it was not renewed in time.")
        .hasRootCauseMessage("Connection refused");
    assertThat(log.messages())
        .containsOnlyOnce(
            "Lost the lease on 'job': it was not renewed in time. The thread '%s' had held it for 29648 ms."
                .formatted(Thread.currentThread().getName()));
  }

  @Test
  void notYoursEndsTheLeaseAtOnceAndTheLockIsNotMadeAgain() {
    Lease lease = take(lock);
    loseTheLock();
    assertLost(GONE, lease::ensureValid);

    world.sleep(ofMinutes(1));
    assertThat(client.requests).extracting(r -> r.kind).containsExactly(ACQUIRE, RENEW);
  }

  @Test
  void aRenewalAnsweredAfterTheDeadlineRescuesNothing() {
    Lease lease = take(lock);
    client.timeout = ofMinutes(1);
    client.network = Network.slow(ZERO, ofSeconds(21));
    world.sleep(ofSeconds(32));

    assertThat(isTaken()).isTrue();
    assertLost(NOT_RENEWED, lease::ensureValid);
  }

  @Test
  void aHolderThatWakesFromAPauseIsInvalidAtOnceAndFreesNobody() throws Exception {
    Lease lease = take(lock);
    node.pause(ofSeconds(40));
    Lease next = rival.acquire();

    assertThat(lease.isValid()).isFalse();
    assertThat(node.start("holder", lease::release).join()).isFalse();
    assertThat(next.release()).isTrue();
  }

  @Test
  void leasesDueTogetherShareBatchesOfAThousandAndOneJobForEach() {
    takeAtOnce(2500);
    world.sleep(ofSeconds(11));

    assertThat(batching.batchSizes).containsExactly(1000, 1000, 500);
    assertThat(batching.node.jobsGiven()).isEqualTo(3);
  }

  @Test
  void eachLeaseInABatchGetsItsOwnAnswer() {
    List<Lease> leases = takeAtOnce(3);
    server.delete("n0");
    batching.network =
        request -> (request.name.equals("n1") ? Network.SILENT : Network.HEALTHY).carry(request);
    world.sleep(ofSeconds(35));

    assertLost(GONE, leases.get(0)::ensureValid);
    assertLost(NOT_RENEWED, leases.get(1)::ensureValid);
    assertThat(leases.get(2).isValid()).isTrue();
  }

  @Test
  void aMassLossLogsTwentyWarningsAndTheNextOneCountsTheRest() {
    takeAtOnce(500);
    batching.timeout = ofDays(1);
    batching.network = Network.SILENT;
    world.sleep(ofSeconds(45));
    assertThat(log.messages()).hasSize(20);

    batching.network = Network.HEALTHY;
    take(batched.lock("job"));
    loseTheLock();
    assertThat(log.messages()).last().asString().endsWith("(480 earlier ones were not logged.)");
  }

  @Test
  void aBatchThatThrowsOrComesBackShortIsTriedAgain() {
    Iterator<BatchRenewal> faults =
        List.<BatchRenewal>of(
                renewals -> {
                  throw new IllegalStateException("a bug");
                },
                renewals -> List.of(),
                renewals -> List.of(CompletableFuture.completedFuture(null)),
                renewals -> List.of(CompletableFuture.completedFuture(true)))
            .iterator();
    SimulatedStore faulty =
        client("F").with(BatchRenewal.class, all -> faults.next().renewAll(all));
    Lease lease = take(open(faulty).lock("job"));
    world.sleep(ofSeconds(35));

    assertThat(lease.isValid()).isTrue();
  }

  @Test
  void aLossThatTheStoreReportsEndsThatOwnersLeaseAtOnce() {
    List<Consumer<String>> engines = new ArrayList<>();
    SimulatedStore feeding = client("F").with(LossFeed.class, engines::add);
    Lease lease = take(open(feeding).lock("job"));

    engines.get(0).accept("an earlier owner");
    assertThat(lease.isValid()).isTrue();
    engines.get(0).accept(feeding.requests.get(0).owner);
    assertLost(GONE, lease::ensureValid);
  }

  /** Leases whose renewals fall due at the same moment. */
  private List<Lease> takeAtOnce(int count) {
    batching.network = Network.INSTANT;
    List<Lease> leases =
        IntStream.range(0, count).mapToObj(i -> take(batched.lock("n" + i))).toList();
    batching.network = Network.HEALTHY;
    return leases;
  }
}
