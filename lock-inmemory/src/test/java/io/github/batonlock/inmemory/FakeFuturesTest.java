package io.github.batonlock.inmemory;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.StoreUnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

/** Where these tests do not wait for a future, the fleet promises that it is done. */
class FakeFuturesTest extends FleetFixture {
  @RepeatedTest(20)
  void aFuturesStagesHaveRunWhenTheCallThatServedItReturns() {
    fleet.hold("job");
    List<Long> tokens = new ArrayList<>();
    var unused = a.lock("job").acquireAsync(FOREVER).thenAccept(l -> tokens.add(l.fencingToken()));

    fleet.lose("job");

    assertThat(tokens).containsExactly(2L);
  }

  @Test
  void oneCallServesAWholeLineInOrderIfEachStageReleases() {
    fleet.hold("job");
    List<Integer> served = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      int waiter = i;
      var unused = a.lock("job").callAsync(FOREVER, lease -> completedFuture(served.add(waiter)));
    }

    fleet.lose("job");

    assertThat(served).isEqualTo(IntStream.range(0, 40).boxed().toList());
    assertThat(fleet.held()).isEmpty();
  }

  @Test
  void futuresTimeOutWhenJumpsHaveUsedUpTheirWait() {
    fleet.hold("job");
    CompletableFuture<Optional<Lease>> tried = a.lock("job").tryAcquireAsync(ofHours(2));
    CompletableFuture<Lease> demanded = a.lock("job").acquireAsync(ofHours(3));

    fleet.advance(ofHours(2));
    assertThat(tried).isCompletedWithValue(Optional.empty());
    assertThat(demanded).isNotDone();

    fleet.advance(ofHours(1));
    assertFailed(demanded, LockTimeoutException.class);
  }

  /** They start together, so that there are more requests than may be in flight. */
  @RepeatedTest(10)
  void aCrowdThatBeganToWaitInAnOutageIsServedAfterIt() throws Exception {
    fleet.fail();
    CyclicBarrier together = new CyclicBarrier(100);
    List<CompletableFuture<Lease>> waiters = new CopyOnWriteArrayList<>();
    List<Future<?>> calls = new ArrayList<>();
    for (int i = 0; i < together.getParties(); i++) {
      DistributedLock lock = a.lock("job-" + i);
      calls.add(
          inBackground(
              () -> {
                together.await();
                return waiters.add(lock.acquireAsync(FOREVER));
              }));
    }
    for (Future<?> call : calls) {
      call.get();
    }

    fleet.recover();

    assertThat(waiters).allSatisfy(waiter -> assertThat(waiter).isCompleted());
  }

  @Test
  void aCancelledFutureIsPassedOver() throws Exception {
    fleet.hold("job");
    CompletableFuture<Lease> cancelled = a.lock("job").acquireAsync(FOREVER);
    CompletableFuture<Lease> behind = b.lock("job").acquireAsync(FOREVER);

    cancelled.cancel(false);
    assertWaiting(1);
    fleet.lose("job");

    assertThat(behind).isCompletedWithValueMatching(lease -> lease.fencingToken() == 2);
  }

  @Test
  void anOutageFailsTheFuturesWhoseWaitEndsInItAndTheRestAreServedAfterIt() {
    Lease first = fleet.hold("job");
    CompletableFuture<Optional<Lease>> brief = a.lock("job").tryAcquireAsync(ofMinutes(5));
    CompletableFuture<Lease> patient = a.lock("job").acquireAsync(FOREVER);
    fleet.fail();
    first.close();

    fleet.advance(ofHours(1));
    assertFailed(brief, StoreUnavailableException.class);
    assertThat(patient).isNotDone();

    fleet.recover();
    assertThat(patient).isCompletedWithValueMatching(Lease::isValid);
  }

  @Test
  void awaitWaitersCountsTheFuturesOfEveryNodeWithOrWithoutAPlace() throws Exception {
    fleet.hold("job");
    for (int i = 0; i < 50; i++) {
      var unused = (i < 30 ? a : b).lock("job").acquireAsync(FOREVER);
    }
    assertWaiting(50);

    fleet.lose("job");
    assertWaiting(49);
  }

  @Test
  void callAsyncKeepsTheLockUntilItsWorkEndsEvenIfItIsCancelled() {
    fleet.hold("job");
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<String> call = a.lock("job").callAsync(FOREVER, lease -> work);
    fleet.lose("job");

    call.cancel(false);
    fleet.advance(ofHours(1));
    assertThat(fleet.held()).containsOnlyKeys("job");

    work.complete("done");
    assertThat(fleet.held()).isEmpty();
  }

  @Test
  void callAsyncFailsIfTheLockWasLostDuringItsWork() {
    CompletableFuture<String> call =
        a.lock("job")
            .callAsync(
                FOREVER,
                lease -> {
                  fleet.loseSilently("job");
                  return completedFuture("done");
                });

    assertThatThrownBy(call::get).hasCauseInstanceOf(LeaseLostException.class);
  }

  @Test
  void releaseAsyncHandsTheLockOver() throws Exception {
    Lease lease = take(a);
    CompletableFuture<Lease> next = b.lock("job").acquireAsync(FOREVER);

    CompletableFuture<Boolean> released = lease.releaseAsync();

    assertThat(lease.isValid()).isFalse();
    assertThat(released.get()).isTrue();
    assertThat(next.get().fencingToken()).isEqualTo(2);
  }

  @Test
  void confirmAsyncFindsASilentLoss() throws Exception {
    Lease lease = take(a);
    lease.confirmAsync().get();
    fleet.loseSilently("job");
    assertThat(lease.isValid()).isTrue();

    assertThatThrownBy(lease.confirmAsync()::get).hasCauseInstanceOf(LeaseLostException.class);
  }

  private static void assertFailed(CompletableFuture<?> future, Class<? extends Throwable> cause) {
    assertThat(future).isDone();
    assertThatThrownBy(future::get).hasCauseInstanceOf(cause);
  }
}
