package io.github.batonlock.examples.billing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import io.github.batonlock.inmemory.FakeFleet;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BillingTest {
  private static final List<String> CUSTOMERS = List.of("c1", "c2");

  private final FakeFleet fleet = new FakeFleet();
  private final List<String> booked = new CopyOnWriteArrayList<>();
  private final Billing billing = new Billing(fleet.node(), (entry, token) -> booked.add(entry));

  @AfterEach
  void closeFleet() {
    fleet.close();
  }

  @Test
  void skipsTheJobWhileSomeoneElseRunsIt() {
    Lease someoneElse = fleet.hold("charges");
    assertThat(billing.chargeAll(CUSTOMERS)).isFalse();
    assertThat(booked).isEmpty();

    someoneElse.close();
    assertThat(billing.chargeAll(CUSTOMERS)).isTrue();
  }

  @Test
  void anOutageIsAnErrorAndNotASkippedJob() {
    fleet.fail();
    assertThatThrownBy(() -> billing.chargeAll(CUSTOMERS)).isInstanceOf(LockStoreException.class);
    assertThat(booked).isEmpty();

    fleet.recover();
    assertThat(billing.chargeAll(CUSTOMERS)).isTrue();
  }

  @Test
  void stopsChargingWhenTheLockIsLostInMidWork() {
    Billing unlucky =
        new Billing(
            fleet.node(),
            (entry, token) -> {
              booked.add(entry);
              fleet.lose("charges");
            });

    assertThatThrownBy(() -> unlucky.chargeAll(CUSTOMERS)).isInstanceOf(LeaseLostException.class);
    assertThat(booked).containsExactly("charge c1");
  }

  @Test
  void aSlowJobKeepsItsLock() {
    Billing slow =
        new Billing(
            fleet.node(),
            (entry, token) -> {
              fleet.advance(Duration.ofHours(1));
              assertThat(billing.chargeAll(CUSTOMERS)).isFalse();
            });

    assertThat(slow.chargeAll(CUSTOMERS)).isTrue();
  }

  @Test
  void takesOverWhenTheLeaseOfACrashedNodeEnds() throws Exception {
    Locks doomed = fleet.node(Locks.builder().label("doomed").lease(Duration.ofSeconds(45)));
    doomed.lock("account:c1").acquire();
    Future<?> refund = refundInBackground("c1");
    fleet.awaitWaiters("account:c1", 1);

    fleet.crash(doomed);
    fleet.advance(Duration.ofSeconds(45));

    refund.get(10, SECONDS);
    assertThat(booked).containsExactly("refund c1");
  }

  @Test
  void givesUpARefundAfterAMinute() throws Exception {
    fleet.hold("account:c1");
    Future<?> refund = refundInBackground("c1");
    fleet.awaitWaiters("account:c1", 1);

    fleet.advance(Duration.ofMinutes(1));

    assertThatThrownBy(() -> refund.get(10, SECONDS))
        .hasCauseInstanceOf(LockTimeoutException.class);
    assertThat(booked).isEmpty();
  }

  @Test
  void noNodeRepeatsTheJobWithinFiveMinutes() {
    Billing lateNode = new Billing(fleet.node(), (entry, token) -> booked.add(entry));
    assertThat(billing.chargeAll(CUSTOMERS)).isTrue();

    fleet.advance(Duration.ofMinutes(4));
    assertThat(lateNode.chargeAll(CUSTOMERS)).isFalse();

    fleet.advance(Duration.ofMinutes(1));
    assertThat(lateNode.chargeAll(CUSTOMERS)).isTrue();
  }

  @Test
  void leavesNothingHeldWhenTheLedgerFails() {
    Billing failing =
        new Billing(
            fleet.node(),
            (entry, token) -> {
              assertThat(fleet.held()).containsOnlyKeys("account:c1");
              throw new IllegalStateException("the ledger is down");
            });

    assertThatThrownBy(() -> failing.refund("c1")).hasMessage("the ledger is down");
    assertThat(fleet.held()).isEmpty();
  }

  private Future<?> refundInBackground(String customer) {
    FutureTask<?> refund =
        new FutureTask<>(
            () -> {
              billing.refund(customer);
              return null;
            });
    new Thread(refund).start();
    return refund;
  }
}
