package io.github.batonlock;

import static io.github.batonlock.sim.Request.Kind.RELEASE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.SimulatedStore;
import io.github.batonlock.sim.Task;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClosingTest extends SimulatedTest {
  @Test
  void closingTwiceClosesTheStoreOnce() {
    locks.close();
    locks.close();

    assertThat(client.closes()).isOne();
    assertThat(now()).isZero();
  }

  @Test
  void newCallsAreRefusedEvenWhileALeaseKeepsTheStoreOpen() {
    take(locks.lock("other"));
    locks.close();

    assertThatIllegalStateException().isThrownBy(lock::tryAcquire).withMessageContaining("closed");
    assertThatIllegalStateException().isThrownBy(lock::acquire);
    assertThatIllegalStateException().isThrownBy(() -> lock.forceRelease(Holder.of("x", null)));
    assertThat(client.requests).hasSize(1);
  }

  @Test
  void waitsEndAtOnceAndLeaveTheQueueBeforeTheStoreCloses() {
    take(rival);
    SimulatedStore waiters = client("Q").withQueue();
    Locks closing = open(waiters);
    Task<Lease> waiter = waiters.node.start("waiter", closing.lock("job")::acquire);
    world.sleep(ofMillis(100));
    closing.close();

    assertThat(now()).isLessThan(ofMillis(110));
    assertThat(server.waiting("job")).isZero();
    assertThat(waiters.closes()).isOne();
    assertThat(waiter.failure()).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void anOpenLeaseIsNamedAndRenewedAndTheStoreClosesAfterItsRelease() {
    Lease lease = take(lock);
    locks.close();
    world.sleep(ofMinutes(5));
    assertThat(log.messages()).singleElement().asString().contains("open leases", "[job]");
    assertThat(client.closes()).isZero();

    assertThat(lease.release()).isTrue();
    assertThat(client.closes()).isOne();
  }

  @Test
  void theStoreClosesWhenTheLastLeaseIsLost() {
    Lease lease = take(lock);
    List<LeaseLostException> losses = lossesOf(lease);
    locks.close();
    client.network = Network.DOWN;
    world.sleep(ofSeconds(31));

    assertThat(losses).hasSize(1);
    assertThat(client.closes()).isOne();
    assertThat(lease.release()).isFalse();
    assertThat(client.requests(RELEASE)).isEmpty();
  }

  @Test
  void aPendingReleaseIsWaitedFor() {
    failARelease();
    world.after(ofSeconds(1), () -> client.network = Network.HEALTHY);
    locks.close();

    assertThat(isTaken()).isFalse();
    assertThat(client.closes()).isOne();
  }

  @Test
  void aPendingReleaseGetsTwoSecondsAndNoMore() {
    failARelease();
    locks.close();
    assertThat(now()).isBetween(ofMillis(2000), ofMillis(2005));

    world.sleep(ofMillis(510));
    assertThat(client.closes()).isOne();
    assertThat(node.isIdle()).isTrue();
  }

  @Test
  void closingWorksOnAnInterruptedThreadAndKeepsTheFlag() {
    Thread.currentThread().interrupt();
    locks.close();

    assertThat(client.closes()).isOne();
    assertThat(Thread.interrupted()).isTrue();
  }

  private void failARelease() {
    Lease lease = take(lock);
    client.network = Network.DOWN;
    lease.close();
  }
}
