package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.batonlock.sim.Network;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** The calls that return a future, on a store that has only the three operations. */
class AsyncTest extends SimulatedTest {
  private final CompletableFuture<String> work = new CompletableFuture<>();

  @Test
  void aFutureHasTheSameThreeOutcomesAndNoCallBlocks() {
    CompletableFuture<Lease> free = lock.acquireAsync(ZERO);
    assertThat(now()).isZero();
    assertThat(world.join(free).isValid()).isTrue();

    assertThat(world.join(lock.tryAcquireAsync(ofSeconds(1)))).isEmpty();
    assertThat(world.failureOf(lock.acquireAsync(ofSeconds(1))))
        .isInstanceOf(LockTimeoutException.class);

    client.network = Network.DOWN;
    assertThat(world.failureOf(lock.tryAcquireAsync(ofSeconds(1))))
        .isInstanceOf(StoreUnavailableException.class);
  }

  @Test
  void aFutureCompletedFromOutsideStopsAsking() {
    take(rival);
    CompletableFuture<Lease> waiter = lock.acquireAsync(ofHours(1));
    world.sleep(ofSeconds(1));

    waiter.completeExceptionally(new TimeoutException());
    world.sleep(ofMillis(10));

    assertThat(node.isIdle()).isTrue();
  }

  @Test
  void aGrantThatRacesWithACancellationIsFreedWithoutItsMinimum() {
    CompletableFuture<Lease> waiter = lock.holdAtLeast(ofMinutes(5)).acquireAsync(ofHours(1));
    world.sleep(ofMillis(1).minusNanos(1));
    assertThat(isTaken()).isTrue();

    waiter.cancel(false);
    world.sleep(ofMillis(10));

    assertThat(isTaken()).isFalse();
  }

  @Test
  void callAsyncHoldsTheLockUntilTheWorksStageCompletes() {
    CompletableFuture<String> result = lock.callAsync(ZERO, lease -> work);
    world.sleep(ofMinutes(5));
    assertThat(isTaken()).isTrue();

    work.complete("done");

    assertThat(world.join(result)).isEqualTo("done");
    assertThat(isTaken()).isFalse();
  }

  @Test
  void workThatHasStartedKeepsItsLockThroughACancellation() {
    CompletableFuture<String> result = lock.callAsync(ZERO, lease -> work);
    world.sleep(ofSeconds(1));

    result.cancel(false);
    world.sleep(ofMinutes(5));
    assertThat(isTaken()).isTrue();

    work.complete("done");
    world.sleep(ofMillis(10));
    assertThat(isTaken()).isFalse();
  }

  @Test
  void workThatThrowsOrReturnsNoStageFailsTheFutureAndFreesTheLock() {
    assertThat(world.failureOf(lock.callAsync(ZERO, lease -> completedFuture(Long.valueOf("x")))))
        .isInstanceOf(NumberFormatException.class);
    assertThat(world.failureOf(lock.callAsync(ZERO, lease -> null)))
        .isInstanceOf(NullPointerException.class);
    assertThat(isTaken()).isFalse();
  }

  @Test
  void workThatOutlivedItsLeaseFailsWithTheLoss() {
    CompletableFuture<String> result = lock.callAsync(ZERO, lease -> work);
    world.sleep(ofSeconds(1));
    server.delete("job");

    work.complete("done");

    assertLost(
        GONE,
        () -> {
          throw world.failureOf(result);
        });
  }

  @Test
  void theWorksOwnFailureComesBeforeALoss() {
    CompletableFuture<String> result = lock.callAsync(ZERO, lease -> work);
    world.sleep(ofSeconds(1));
    loseTheLock();
    IOException failure = new IOException();

    work.completeExceptionally(failure);

    assertThat(world.failureOf(result)).isSameAs(failure);
    assertThat(failure.getSuppressed()).singleElement().isInstanceOf(LeaseLostException.class);
  }

  @Test
  void releaseAsyncEndsTheLeaseAtOnceAndCannotBeCancelled() {
    Lease lease = take(lock);

    lease.releaseAsync().cancel(false);
    assertThat(lease.isValid()).isFalse();
    assertThat(isTaken()).isTrue();

    world.sleep(ofMillis(10));
    assertThat(isTaken()).isFalse();
  }

  @Test
  void interruptOnLossIsRefusedBeforeAnyRequest() {
    assertThatIllegalStateException()
        .isThrownBy(() -> world.join(lock.interruptOnLoss().acquireAsync(ZERO)))
        .withMessageContaining("onLost");
    assertThat(client.requests).isEmpty();
  }

  @Test
  void closingFailsTheFuturesThatWaitAndAnyNewOne() {
    take(rival);
    CompletableFuture<Lease> waiter = lock.acquireAsync(ofHours(1));

    locks.close();

    assertThat(world.failureOf(waiter)).isInstanceOf(IllegalStateException.class);
    assertThat(world.failureOf(lock.acquireAsync(ZERO))).isInstanceOf(IllegalStateException.class);
  }
}
