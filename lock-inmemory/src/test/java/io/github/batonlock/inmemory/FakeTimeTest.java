package io.github.batonlock.inmemory;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.LockListener;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

class FakeTimeTest extends FleetFixture {
  @Test
  void aHealthyHolderKeepsItsLeaseAndItsWaitersTheirOrderForThirtyDays() throws Exception {
    Lease lease = take(a);
    List<Future<Optional<Lease>>> line = new ArrayList<>();
    for (int position = 1; position <= 20; position++) {
      line.add(waiter(position % 2 == 0 ? a : b, FOREVER, position));
    }

    fleet.advance(ofDays(30));

    lease.close();
    for (Future<Optional<Lease>> next : line) {
      next.get().orElseThrow().close();
    }
    assertThat(fleet.held()).isEmpty();
  }

  @Test
  void aLeaseSurvivesAnOutageThatIsShorterThanItself() {
    Lease lease = a.lock("job").withLease(ofMinutes(3)).tryAcquire().orElseThrow();
    fleet.fail();
    fleet.advance(ofMinutes(2));
    fleet.recover();
    fleet.advance(ofHours(1));
    assertThat(lease.isValid()).isTrue();
  }

  @RepeatedTest(20)
  void aHolderThatIsCutOffIsToldBeforeItsLockLapses() {
    List<LeaseLostException> told = new ArrayList<>();
    List<String> heldThen = new ArrayList<>();
    take(a)
        .onLost(
            loss -> {
              told.add(loss);
              heldThen.addAll(fleet.held().keySet());
            });
    fleet.fail(a);

    fleet.advance(ofHours(1));

    assertThat(told).extracting(LeaseLostException::reason).containsExactly(Reason.NOT_RENEWED);
    assertThat(told.get(0)).hasCauseInstanceOf(StoreUnavailableException.class);
    assertThat(heldThen).containsExactly("job");
    assertThat(fleet.held()).isEmpty();
  }

  @RepeatedTest(20)
  void aLapsedLockGoesToTheFirstWaiterWhoseWaitCoversThatMoment() throws Exception {
    take(a);
    fleet.crash(a);
    Future<Optional<Lease>> tooShort = waiter(b, ofSeconds(15), 1);
    Future<Optional<Lease>> covering = waiter(b, ofSeconds(31), 2);
    Future<Optional<Lease>> behind = waiter(b, ofMinutes(5), 3);

    fleet.advance(ofHours(1));

    assertThat(tooShort.get()).isEmpty();
    assertThat(covering.get().orElseThrow().isValid()).isTrue();
    assertThat(behind.get()).isEmpty();
  }

  @RepeatedTest(20)
  void aWaitThatEndsDuringAJumpReturnsOnlyAfterIt() throws Exception {
    take(a);
    fleet.crash(a);
    Future<Boolean> quick = inBackground(() -> b.lock("job").acquire().release());
    fleet.awaitWaiters("job", 1);
    Future<Optional<Lease>> behind = waiter(b, ofMinutes(50), 2);

    fleet.advance(ofHours(1));

    assertThat(quick.get()).isTrue();
    assertThat(behind.get()).isEmpty();
  }

  @Test
  void aWaitGoesOnUntilJumpsHaveUsedItUpAndReportsItsOwnLength() throws Exception {
    CompletableFuture<Duration> reported = new CompletableFuture<>();
    LockListener listener =
        new LockListener() {
          @Override
          public void onBusy(String name, Duration waited) {
            reported.complete(waited);
          }
        };
    fleet.hold("job");
    var wait = waiter(fleet.node(Locks.builder().listener(listener)), ofHours(2), 1);

    fleet.advance(ofHours(1));
    fleet.awaitWaiters("job", 1, Duration.ZERO);
    fleet.advance(ofDays(1));

    assertThat(wait.get()).isEmpty();
    assertThat(reported.get()).isEqualTo(ofHours(2));
  }

  @Test
  void aWaiterGetsInWhenHoldAtLeastEnds() throws Exception {
    Lease lease = a.lock("job").withLease(ofHours(1)).holdAtLeast(ofMinutes(5)).acquire();
    var wait = waiter(b, ofMinutes(6), 1);
    lease.close();

    fleet.advance(ofMinutes(4));
    assertThat(fleet.held().get("job").owner()).startsWith("node-1/");
    fleet.advance(ofMinutes(1));
    assertThat(fleet.held().get("job").owner()).startsWith("node-2/");
    assertThat(wait.get()).isPresent();
  }

  @RepeatedTest(20)
  void aJumpRightToHoldAtMostEndsAHealthyLeaseAndFreesItsLock() throws Exception {
    Lease lease = a.lock("job").holdAtMost(ofMinutes(10)).acquire();
    fleet.advance(ofMinutes(9));
    assertThat(lease.isValid()).isTrue();

    fleet.advance(ofMinutes(1));
    assertThatThrownBy(lease::ensureValid).hasMessageContaining("holdAtMost");
    assertThat(fleet.held()).isEmpty();
  }

  @Test
  void aNodesHoldAtMostEndsTheLeasesThatSetNoneOfTheirOwn() throws Exception {
    Locks node = fleet.node(Locks.builder().holdAtMost(ofMinutes(10)));
    Lease lease = take(node);
    node.lock("longer").holdAtMost(ofHours(1)).acquire();
    fleet.advance(ofMinutes(9));
    assertThat(lease.isValid()).isTrue();

    fleet.advance(ofMinutes(1));
    assertThatThrownBy(lease::ensureValid).hasMessageContaining("holdAtMost");
    assertThat(fleet.held()).containsOnlyKeys("longer");
  }

  @Test
  void awaitWaitersCountsTheThreadsThatHaveNoPlaceInTheStore() throws Exception {
    Lease first = fleet.hold("job");
    List<Future<Optional<Lease>>> line = new ArrayList<>();
    for (int position = 1; position <= 40; position++) {
      line.add(waiter(a, FOREVER, position));
    }
    assertWaiting(40);

    first.close();
    for (Future<Optional<Lease>> next : line) {
      next.get().orElseThrow().close();
    }
  }

  @Test
  void timeFlowsByItselfAfterAJump() throws Exception {
    fleet.advance(ofDays(1));
    CompletableFuture<LeaseLostException> told = new CompletableFuture<>();
    Lease lease = take(a);
    lease.onLost(told::complete);
    fleet.crash(a);
    assertThat(b.lock("job").tryAcquire(ofMillis(20))).isEmpty();

    fleet.advance(fleet.held().get("job").remaining().orElseThrow().minusMillis(500));

    assertThat(b.lock("job").acquire().fencingToken()).isEqualTo(2);
    assertThat(told.get().reason()).isEqualTo(Reason.NOT_RENEWED);
  }

  @Test
  void anInterruptEndsAWaitAndFreesItsPlace() throws Exception {
    Lease first = fleet.hold("job");
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    Future<Lease> interrupted =
        inBackground(
            () -> {
              thread.complete(Thread.currentThread());
              return a.lock("job").acquire();
            });
    fleet.awaitWaiters("job", 1);
    var behind = waiter(b, FOREVER, 2);

    thread.get().interrupt();

    assertThatThrownBy(interrupted::get).hasCauseInstanceOf(InterruptedException.class);
    first.close();
    assertThat(fleet.held().get("job").owner()).startsWith("node-2/");
    assertThat(behind.get()).isPresent();
  }

  @Test
  void jumpsNeverOvertakeThreadsThatAreTakingLocks() throws Exception {
    List<Future<Long>> workers = new ArrayList<>();
    for (Locks node : List.of(a, a, b, b)) {
      workers.add(inBackground(() -> takeTurns(node, 300)));
    }
    while (!workers.stream().allMatch(Future::isDone)) {
      fleet.advance(ofMinutes(1));
    }
    for (Future<Long> worker : workers) {
      assertThat(worker.get()).isZero();
    }
  }

  /** Returns how many leases were lost. */
  private static long takeTurns(Locks node, int turns) throws InterruptedException {
    long lost = 0;
    for (int i = 0; i < turns; i++) {
      node.lock("other").runIfFree(Lease::ensureValid);
      lost += node.lock("job").acquire().release() ? 0 : 1;
    }
    return lost;
  }
}
