package io.github.batonlock.inmemory;

import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class FakeFaultsTest extends FleetFixture {
  @Test
  void nodesExcludeEachOtherAndFleetsDoNot() {
    assertThat(take(a).fencingToken()).isEqualTo(1);
    assertThat(b.lock("job").tryAcquire()).isEmpty();
    try (FakeFleet other = new FakeFleet()) {
      assertThat(take(other.node()).fencingToken()).isEqualTo(1);
    }
  }

  @Test
  void heldListsNamesInOrderWithTheirHolders() throws Exception {
    Locks billing = fleet.node(Locks.builder().label("billing").lease(ofMinutes(5)));
    take(billing);
    b.lock("audit").acquire();
    a.lock("done").runIfFree(lease -> {});
    fleet.fail();

    assertThat(fleet.held().keySet()).containsExactly("audit", "job");
    assertThat(fleet.held().get("audit").owner()).startsWith("node-2/");
    assertThat(fleet.held().get("job").owner()).startsWith("billing/");
    assertThat(fleet.held().get("job").remaining().orElseThrow()).isGreaterThan(ofMinutes(4));
  }

  @Test
  void someoneElseHoldsThroughOutagesAndYearsUntilReleased() {
    Lease other = fleet.hold("job");
    fleet.fail();
    fleet.advance(ofDays(3650));
    fleet.recover();
    assertThat(a.lock("job").tryAcquire()).isEmpty();

    other.close();
    assertThat(a.lock("job").tryAcquire()).isPresent();
  }

  @Test
  void aHolderHasBeenToldWhenLoseReturns() {
    List<Reason> told = new ArrayList<>();
    for (int round = 1; round <= 200; round++) {
      Lease lease = take(a);
      lease.onLost(loss -> told.add(loss.reason()));

      fleet.lose("job");

      assertThat(told).hasSize(round).containsOnly(Reason.GONE);
      assertThat(fleet.held()).isEmpty();
      assertThatThrownBy(lease::close).isInstanceOf(LeaseLostException.class);
    }
  }

  @Test
  void aLostLockGoesToTheFirstWaiterOnceItsHolderHasBeenTold() throws Exception {
    Lease lease = fleet.hold("job");
    Future<Optional<Lease>> next = waiter(b, FOREVER, 1);
    List<Boolean> nextWasIn = new ArrayList<>();
    lease.onLost(loss -> nextWasIn.add(next.isDone()));

    fleet.lose("job");

    assertThat(nextWasIn).containsExactly(false);
    assertThat(next.get().orElseThrow().fencingToken()).isEqualTo(2);
  }

  @Test
  void losingKeepsTheInterruptThatItSendsToTheCallingThread() throws Exception {
    a.lock("job").interruptOnLoss().acquire();
    fleet.lose("job");
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aSilentLossLeavesTwoValidLeasesUntilTheNextRenewal() throws Exception {
    Lease lease = take(a);
    List<Reason> told = new ArrayList<>();
    lease.onLost(loss -> told.add(loss.reason()));
    Future<Optional<Lease>> next = waiter(b, FOREVER, 1);

    fleet.loseSilently("job");
    assertThat(List.of(lease, next.get().orElseThrow())).allMatch(Lease::isValid);
    assertThat(told).isEmpty();

    fleet.advance(ofSeconds(10));
    assertThat(told).containsExactly(Reason.GONE);
  }

  @Test
  void confirmFindsASilentLoss() {
    Lease lease = take(a);
    lease.confirm();
    fleet.loseSilently("job");
    assertThat(lease.isValid()).isTrue();

    assertThatThrownBy(lease::confirm).isInstanceOf(LeaseLostException.class);
  }

  @Test
  void aReleaseFindsASilentLossAndSparesTheNextHolder() {
    Lease lease = take(a);
    fleet.loseSilently("job");
    take(b);

    assertThat(lease.release()).isFalse();
    assertThat(fleet.held().get("job").owner()).startsWith("node-2/");
  }

  @Test
  void confirmThrowsDuringAnOutageAndDoesNotEndTheLease() {
    Lease lease = take(a);
    fleet.fail();

    assertThatThrownBy(lease::confirm).isInstanceOf(StoreUnavailableException.class);
    assertThat(lease.isValid()).isTrue();
  }

  @Test
  void anOutageIsAnExceptionOnEveryNodeUntilRecovery() {
    fleet.fail();
    Locks late = fleet.node();
    for (Locks node : List.of(a, b, late)) {
      assertThatThrownBy(() -> take(node)).isInstanceOf(StoreUnavailableException.class);
      assertThatThrownBy(node.lock("job")::holder).isInstanceOf(StoreUnavailableException.class);
    }

    fleet.recover();
    for (Locks node : List.of(a, b, late, fleet.node())) {
      assertThat(node.lock("job").runIfFree(lease -> {})).isTrue();
    }
  }

  @Test
  void oneNodeFailsAndRecoversAlone() {
    fleet.fail(a);
    assertThatThrownBy(() -> take(a)).isInstanceOf(StoreUnavailableException.class);
    take(b).close();

    fleet.fail();
    fleet.recover(a);
    take(a).close();
    assertThatThrownBy(() -> take(b)).isInstanceOf(StoreUnavailableException.class);
  }

  @Test
  void aReleaseDuringAnOutageArrivesWithinHalfASecondOfRecovery() {
    Lease lease = take(a);
    fleet.fail();
    lease.close();
    fleet.advance(ofSeconds(5));
    assertThat(fleet.held()).containsOnlyKeys("job");

    fleet.recover();
    fleet.advance(ofMillis(500));
    assertThat(fleet.held()).isEmpty();
  }

  @Test
  void waitersRideOutAnOutageInTheirOrder() throws Exception {
    Lease first = fleet.hold("job");
    List<Future<Optional<Lease>>> line = new ArrayList<>();
    for (int position = 1; position <= 10; position++) {
      line.add(waiter(fleet.node(), FOREVER, position));
    }
    fleet.fail();
    first.close();
    fleet.advance(ofDays(30));
    assertThat(fleet.held()).isEmpty();

    fleet.recover();
    for (Future<Optional<Lease>> next : line) {
      next.get().orElseThrow().close();
    }
  }

  @Test
  void aWaiterThatIsCutOffIsPassedOverAndEndsWithTheOutage() throws Exception {
    Lease first = fleet.hold("job");
    Future<Optional<Lease>> cutOff = waiter(a, ofMinutes(5), 1);
    Future<Optional<Lease>> behind = waiter(b, FOREVER, 2);
    fleet.fail(a);

    first.close();
    assertThat(fleet.held().get("job").owner()).startsWith("node-2/");
    assertThat(behind.get()).isPresent();

    fleet.advance(ofMinutes(5));
    assertThatThrownBy(cutOff::get).hasCauseInstanceOf(StoreUnavailableException.class);
  }

  @Test
  void aCrashedNodeReleasesNothingAndNeverComesBack() {
    Lease lease = take(a);
    fleet.crash(a);
    lease.release();
    fleet.recover();
    fleet.advance(ofSeconds(15));
    assertThat(fleet.held()).containsOnlyKeys("job");

    fleet.advance(ofSeconds(15));
    assertThat(fleet.held()).isEmpty();
    assertThatThrownBy(() -> take(a)).hasMessageContaining("crash()");
    assertThatThrownBy(() -> fleet.recover(a)).hasMessageContaining("add a new node()");
  }

  @Test
  void aCrashEndsTheNodesWaits() throws Exception {
    fleet.hold("job");
    Future<Optional<Lease>> wait = waiter(a, FOREVER, 1);
    fleet.crash(a);
    assertThatThrownBy(wait::get).cause().isExactlyInstanceOf(LockStoreException.class);
  }

  @Test
  void aCallThatFindsTheWrongStateSaysWhatItFound() throws Exception {
    take(a);
    var unused = waiter(b, FOREVER, 1);
    String[] found = {"Held: {job=node-1/", "Waiting: {job=1}"};

    assertThatThrownBy(() -> fleet.lose("jbo"))
        .isInstanceOf(AssertionError.class)
        .hasMessageStartingWith("Cannot lose 'jbo': nobody holds it.")
        .hasMessageContainingAll(found);
    assertThatThrownBy(() -> fleet.hold("job")).hasMessageContainingAll(found);
    assertThatThrownBy(() -> fleet.awaitWaiters("job", 2, ofMillis(10)))
        .hasMessageStartingWith("Expected 2 waiting for 'job' within 10 ms.")
        .hasMessageContainingAll(found);
  }

  @Test
  void badArgumentsAreRefused() {
    try (Locks stranger = Locks.open("memory:")) {
      assertThatIllegalArgumentException().isThrownBy(() -> fleet.crash(stranger));
    }
    assertThatIllegalArgumentException().isThrownBy(() -> fleet.advance(ofMillis(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> fleet.advance(ofSeconds(Long.MAX_VALUE)));
    assertThatIllegalArgumentException().isThrownBy(() -> fleet.awaitWaiters("job", 0));
    assertThatIllegalStateException().isThrownBy(() -> fleet.node(Locks.builder().url("memory:")));
  }

  @Test
  void closingEndsEveryWaitAndThread() throws Exception {
    Lease lease = take(a);
    Future<Optional<Lease>> wait = waiter(b, FOREVER, 1);
    fleet.fail();
    lease.close();

    fleet.close();

    assertThatThrownBy(wait::get).hasCauseInstanceOf(IllegalStateException.class);
    assertThatIllegalStateException().isThrownBy(fleet::node);
    await()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith("baton-fake")));
  }
}
