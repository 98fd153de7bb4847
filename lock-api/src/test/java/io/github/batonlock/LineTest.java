package io.github.batonlock;

import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.Request;
import io.github.batonlock.sim.SimulatedStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Many waiters of one client for one name. */
class LineTest extends SimulatedTest {
  private final SimulatedStore waiters = client("Q").withQueue();
  private final Locks waiting = open(waiters);
  private final DistributedLock queued = waiting.lock("job");
  private final Lease held = take(rival);

  @Test
  void aThousandWaitersHaveSixteenPlacesAndAreServedInOrder() {
    List<Integer> served = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      int number = i;
      var unused =
          queued.callAsync(
              ofHours(1), lease -> CompletableFuture.completedFuture(served.add(number)));
    }
    world.sleep(ofSeconds(10));
    assertThat(server.waiting("job")).isEqualTo(16);
    assertThat(waiters.requests).hasSizeLessThan(16 * 14);

    held.close();
    world.sleep(ofSeconds(10));

    assertThat(served).isEqualTo(IntStream.range(0, 1000).boxed().toList());
  }

  @Test
  void onAStoreWithoutAQueueOneOfThemPolls() {
    line(lock, 1000);

    world.sleep(ofSeconds(10));

    assertThat(client.requests).hasSizeLessThan(100);
    assertThat(client.requests.stream().map(request -> request.owner).distinct()).hasSize(1);
  }

  @Test
  void waitersThatGiveUpCostNoRequestWhileOthersNeedThePlaces() {
    List<CompletableFuture<Lease>> line = line(queued, 40);
    int before = waiters.requests.size();

    line.subList(0, 24).forEach(waiter -> waiter.cancel(false));
    held.close();

    assertThat(world.join(line.get(24)).isValid()).isTrue();
    assertThat(waiters.requests).hasSize(before);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 12, 16})
  void waitersOfAShortLineThatKeepGivingUpAndComingBackCostFewRequests(int length) {
    var line = new ArrayDeque<>(line(queued, length));
    int before = waiters.requests.size();

    for (int i = 0; i < 500; i++) {
      line.remove().cancel(false);
      world.sleep(ofMillis(2));
      line.add(queued.acquireAsync(ofHours(1)));
      world.sleep(ofMillis(2));
    }

    assertThat(waiters.requests.size() - before).as("requests in 2 s").isLessThan(80);
    held.close();
    assertThat(world.join(line.element()).isValid()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"7, PT0S", "20, PT0.2S"})
  void placesThatAreLostSeldomLeaveEveryNewcomerAPlace(int lost, Duration apart) {
    line(queued, 1);
    losePlaces(lost, apart);

    line(queued, 10);

    assertThat(server.waiting("job")).isEqualTo(11);
  }

  @Test
  void afterEightPlacesLostAtOnceNewcomersGetTheirsWithinTwoSecondsAndKeepTheirOrder() {
    CompletableFuture<Lease> first = line(queued, 1).get(0);
    losePlaces(8, Duration.ZERO);
    List<CompletableFuture<Lease>> newcomers = line(queued, 10);
    assertThat(server.waiting("job")).isOne();

    world.sleep(ofSeconds(2));

    assertThat(server.waiting("job")).isEqualTo(11);
    held.close();
    world.join(first).close();
    newcomers.forEach(waiter -> world.join(waiter).close());
  }

  @Test
  void sharersThatKeepGivingUpLeaveEveryNewcomerAPlace() {
    line(queued.shared(), 1);
    List<CompletableFuture<Lease>> impatient = line(queued.shared(), 10);
    impatient.forEach(waiter -> waiter.cancel(false));

    line(queued, 10);

    assertThat(server.waiting("job")).isEqualTo(11);
  }

  @Test
  void aSharerRestoresTheLimitAndDoesNotPassTheBacklog() {
    CompletableFuture<Lease> first = line(queued, 1).get(0);
    losePlaces(8, Duration.ZERO);
    CompletableFuture<Lease> writer = line(queued, 1).get(0);
    assertThat(server.waiting("job")).isOne();

    List<CompletableFuture<Lease>> readers = line(queued.shared(), 10);

    assertThat(server.waiting("job")).isEqualTo(12);
    held.close();
    world.join(first).close();
    assertThat(world.join(writer).isValid()).isTrue();
    assertThat(readers.subList(1, 10)).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void theOldestWaiterThatGivesUpCostsTheLineItsNewestPlace() {
    CompletableFuture<Lease> first = line(queued, 1).get(0);
    CompletableFuture<Lease> stranger = line(open(client("S").withQueue()).lock("job"), 1).get(0);
    CompletableFuture<Lease> second = line(queued, 1).get(0);

    first.cancel(false);
    held.close();

    assertThat(world.join(second).isValid()).isTrue();
    assertThat(stranger).isNotDone();
    assertThat(server.waiting("job")).isEqualTo(1);
  }

  @Test
  void waitersWithDifferentLeasesShareTheSixteenPlacesAndEachGetsItsOwnLease() {
    List<CompletableFuture<Lease>> line =
        IntStream.range(0, 40)
            .mapToObj(i -> queued.withLease(ofSeconds(60L + i)).acquireAsync(ofHours(1)))
            .toList();
    world.sleep(ofMillis(10));
    assertThat(server.waiting("job")).isEqualTo(16);

    held.close();

    for (int i = 0; i < 40; i++) {
      try (Lease lease = world.join(line.get(i))) {
        lease.confirm();
        assertThat(remaining()).isBetween(ofSeconds(59L + i), ofSeconds(60L + i));
      }
    }
  }

  @Test
  void aPatientWaiterGetsAPlaceAmongCancelledOnesThatEachAskForAnotherLease() {
    var impatient = new ArrayDeque<CompletableFuture<Lease>>();
    CompletableFuture<Lease> patient = null;
    for (int i = 0; i < 200; i++) {
      impatient.add(queued.withLease(ofSeconds(60L + i)).acquireAsync(ofHours(1)));
      if (i >= 40) {
        impatient.remove().cancel(false);
      }
      if (i == 100) {
        patient = queued.acquireAsync(ofHours(1));
      }
      world.sleep(ofMillis(2));
    }

    held.close();
    world.sleep(ofMillis(10));

    assertThat(patient).isCompleted();
  }

  /** As under Reactor's {@code timeout}. In order, each call would be cancelled in its turn. */
  @ParameterizedTest
  @CsvSource({"15, false", "200, false", "15, true", "200, true"})
  void workGetsDoneThoughEachCallIsCancelledAfter50MsWaitingOrWorking(int callers, boolean group) {
    record Call(CompletableFuture<?> result, CompletableFuture<Void> work) {}
    var calls = new ArrayDeque<Call>();
    var running = new ConcurrentSkipListMap<Duration, CompletableFuture<Void>>();
    CompletableFuture<Lease> patient = null;
    int done = 0;
    for (int i = 0; i < callers * 22; i++) {
      CompletableFuture<Void> work = new CompletableFuture<>();
      Supplier<CompletableFuture<Void>> start =
          () -> {
            var unused = running.put(now(), work);
            return work;
          };
      CompletableFuture<?> result =
          group
              ? LockGroup.of(queued, waiting.lock("last")).callAsync(ofHours(1), all -> start.get())
              : queued.callAsync(ofHours(1), lease -> start.get());
      calls.add(new Call(result, work));
      if (calls.size() > callers) {
        Call oldest = calls.remove();
        oldest.result().cancel(false);
        oldest.work().complete(null);
      }
      var due = running.headMap(now().minusMillis(5), true);
      for (CompletableFuture<Void> section : due.values()) {
        done += section.complete(null) ? 1 : 0;
      }
      due.clear();
      if (i == callers * 2) {
        held.close();
      } else if (i == callers * 10) {
        patient = queued.acquireAsync(ofHours(1));
        var unused = patient.thenCompose(Lease::releaseAsync);
      }
      world.sleep(ofMillis(50).dividedBy(callers));
    }

    assertThat(done).as("sections of 5 ms in a second").isGreaterThan(80);
    assertThat(patient).isCompleted();
  }

  @Test
  void oneCancelledHolderDoesNotChangeTheOrder() {
    CompletableFuture<Void> work = new CompletableFuture<>();
    CompletableFuture<Void> cancelled = queued.callAsync(ofHours(1), lease -> work);
    List<CompletableFuture<Lease>> line = line(queued, 3);
    held.close();
    world.sleep(ofMillis(10));

    cancelled.cancel(false);
    work.complete(null);

    line.forEach(waiter -> world.join(waiter).close());
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aWaiterWithoutAPlaceIsBusyOnTimeIfItsLineHeardFromTheStore() {
    line(queued, 16);
    Duration start = now();

    assertThat(world.join(queued.tryAcquireAsync(ofSeconds(3)))).isEmpty();

    assertTimeIs(start.plus(ofSeconds(3)));
  }

  @Test
  void aWaiterWithoutAPlaceDoesNotTakeAnOutageForBusy() {
    line(queued, 16);
    waiters.network = Network.SILENT;

    CompletableFuture<Optional<Lease>> waiter = queued.tryAcquireAsync(ofMillis(50));

    assertThat(world.failureOf(waiter)).isInstanceOf(StoreUnavailableException.class);
  }

  @Test
  void aPlaceThatWentOnToPollStillLeavesTheQueue() {
    CompletableFuture<Lease> waiter = line(queued, 1).get(0);
    waiters.network =
        new Network() {
          @Override
          public List<Trip> carry(Request request) {
            return HEALTHY.carry(request);
          }

          @Override
          public boolean isSubscribed() {
            return false;
          }
        };
    world.sleep(ofSeconds(1));
    assertThat(waiters.requests(ACQUIRE)).hasSizeGreaterThan(1);

    waiter.cancel(false);
    world.sleep(ofMillis(10));

    assertThat(server.waiting("job")).isZero();
  }

  @Test
  void aWaitThroughAnOutageSaysWhyInARationedWarning() {
    waiters.network = Network.DOWN;
    line(queued, 100);

    world.sleep(ofSeconds(25));

    assertThat(log.messages())
        .hasSize(3)
        .allSatisfy(
            message ->
                assertThat(message).contains("Still waiting for 'job'", "Connection refused"));
  }

  @Test
  void pastTheLimitACallIsRefusedAtOnceUntilAWaiterLeaves() {
    List<CompletableFuture<Lease>> line = line(queued, 250_000);

    assertThatThrownBy(queued::acquire)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("250,000");
    assertThat(queued.acquireAsync(ofHours(1))).isCompletedExceptionally();
    assertThat(line.get(249_999)).isNotDone();

    line.get(0).cancel(false);
    assertThat(queued.acquireAsync(ofHours(1))).isNotDone();
  }

  @Test
  void aWaiterInTheBacklogHearsOfASilentStoreInTimeThoughThePlaceThatAsksIsDueToGo() {
    client.network = Network.SILENT;
    var leavesLater = lock.withLease(ofSeconds(5)).tryAcquireAsync(ofMillis(1500));
    line(lock, 15);
    Duration start = now();

    assertThat(world.failureOf(lock.tryAcquireAsync(ofMillis(100))))
        .isInstanceOf(StoreUnavailableException.class);
    assertThat(now().minus(start)).isLessThan(ofMillis(100).plus(client.timeout));
    assertThat(world.failureOf(leavesLater)).isInstanceOf(StoreUnavailableException.class);
  }

  /** Returns once the store has their first requests. */
  private List<CompletableFuture<Lease>> line(DistributedLock lock, int length) {
    var line = IntStream.range(0, length).mapToObj(i -> lock.acquireAsync(ofHours(1))).toList();
    world.sleep(ofMillis(10));
    return line;
  }

  private void losePlaces(int times, Duration apart) {
    for (int i = 0; i < times; i++) {
      line(queued, 1).get(0).cancel(false);
      world.sleep(apart);
    }
  }
}
