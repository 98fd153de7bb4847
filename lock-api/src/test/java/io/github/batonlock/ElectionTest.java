package io.github.batonlock;

import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElectionTest extends SimulatedTest {
  /** The lease of each term that has begun, and when each task was interrupted. */
  private final List<Lease> terms = new ArrayList<>();

  private final List<Duration> interrupts = new ArrayList<>();

  @Test
  void itReturnsAtOnceAndLeadsOnAThreadOfItsOwnForAsLongAsItIsOpen() {
    List<Thread> threads = new ArrayList<>();
    Election election =
        lock.lead(
            lease -> {
              threads.add(Thread.currentThread());
              serve(lease);
            });
    assertThat(now()).isZero();
    assertThat(election.isLeader()).isFalse();

    world.sleep(ofMinutes(10));
    int requests = client.requests.size();
    assertThat(election.isLeader()).isTrue();
    assertThat(client.requests).hasSize(requests);
    assertThat(threads).singleElement().extracting(Thread::getName).isEqualTo("leader-job");
  }

  @Test
  void aClosedLeaderIsReplacedWithinAFewRoundTrips() {
    Election leader = leading(lock, this::serve);
    Election next = open(client("Q").withQueue()).lock("job").lead(this::serve);
    world.sleep(ofSeconds(20));
    assertThat(next.isLeader()).isFalse();

    leader.close();
    world.sleep(ofMillis(3));
    assertThat(next.isLeader()).isTrue();
    assertThat(node.isIdle()).isTrue();
  }

  @Test
  void aSharedLockGivesThatManyLeaders() {
    var elections = Stream.generate(() -> lock.sharedBy(2).lead(this::serve)).limit(3).toList();

    world.sleep(ofMinutes(1));
    assertThat(elections).filteredOn(Election::isLeader).hasSize(2);
  }

  @Test
  void aLeaderWhoseRenewalsFailStepsDownBeforeItsLockLapsesAndStandsThroughTheOutage() {
    Election election = leading(lock, this::serve);
    client.network = Network.SILENT;

    world.sleep(ofMinutes(10));
    assertThat(election.isLeader()).isFalse();
    assertThat(interrupts.get(0)).isBetween(ofSeconds(29), ofSeconds(30));
    client.network = Network.HEALTHY;
    world.sleep(ofSeconds(3));
    assertThat(election.isLeader()).isTrue();
    assertThat(log.messages()).noneMatch(message -> message.contains("threw"));
  }

  @Test
  void aFailureThatEndsAWaitIsLoggedAndItStandsAgain() {
    client.network = Network.failing(new LockStoreException("Wrong password", null));
    Election election = lock.lead(this::serve);
    world.sleep(ofMillis(4500));
    assertThat(client.requests(ACQUIRE)).hasSize(5);
    assertThat(log.messages()).anyMatch(message -> message.contains("Could not stand for 'job'"));

    client.network = Network.HEALTHY;
    world.sleep(ofSeconds(1));
    assertThat(election.isLeader()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"returns", "throws", "throws an error"})
  void whenTheTaskEndsTheLockIsReleasedAndItStandsAgainASecondLater(String end) {
    Election election =
        lock.lead(
            lease -> {
              terms.add(lease);
              if (end.equals("throws")) {
                throw new InterruptedException("Nobody asked it to stop.");
              } else if (end.equals("throws an error")) {
                throw new StackOverflowError();
              }
            });

    world.sleep(ofMillis(990));
    assertThat(terms).hasSize(1);
    assertThat(isTaken() || election.isLeader()).isFalse();
    assertThat(log.messages())
        .filteredOn(message -> message.contains("task for 'job' threw"))
        .hasSize(end.equals("returns") ? 0 : 1);
    world.sleep(ofMillis(20));
    assertThat(terms).hasSize(2);
  }

  @Test
  void theNextTermWaitsForATaskThatOutlivesItsLease() {
    Election election = leading(lock, lease -> ignoreInterrupts(lease, ofMinutes(1)));
    loseTheLock();
    assertThat(election.isLeader()).isFalse();

    world.sleep(ofSeconds(48));
    assertThat(terms).hasSize(1);
    assertThat(isTaken()).isFalse();
    world.sleep(ofSeconds(3));
    assertThat(terms).hasSize(2);
  }

  @Test
  void aCloseEndsTheLeadAtOnceButKeepsTheLockForAsLongAsTheTaskRuns() {
    Election election = leading(lock, lease -> ignoreInterrupts(lease, ofMinutes(10)));
    Task<?> closer = node.start("closer", Executors.callable(election::close));

    world.sleep(ofMinutes(9));
    closer.interrupt();
    world.sleep(ofSeconds(1));
    assertThat(election.isLeader() || closer.isDone()).isFalse();
    assertThat(terms.get(0).isValid()).isTrue();
    closer.join();
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aCloseInterruptsTheTaskOnceAndIsForGood() {
    Election election = leading(lock, this::serve);

    election.close();
    assertThat(isTaken()).isFalse();
    election.close();
    world.sleep(ofMinutes(1));
    assertThat(interrupts).hasSize(1);
    assertThat(terms).hasSize(1);
    assertThat(log.messages()).isEmpty();
  }

  @Test
  void aCloseWaitsHalfASecondForAStalledStoreAndTheReleaseGoesOn() {
    Election election = leading(lock, this::serve);
    client.network = Network.SILENT;
    Duration start = now();

    election.close();
    assertTimeIs(start.plusMillis(500));
    client.network = Network.HEALTHY;
    world.sleep(ofSeconds(3));
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aCloseAtAnyStepOfStandingLeavesNothingBehind() {
    for (int micros = 0; terms.isEmpty(); micros += 10) {
      Election election = lock.lead(this::serve);
      world.sleep(Duration.ofNanos(1000L * micros));
      election.close();
      int begun = terms.size();

      world.sleep(ofSeconds(2));
      assertThat(terms).hasSize(begun);
      assertThat(isTaken()).isFalse();
      assertThat(node.isIdle()).isTrue();
    }
  }

  @Test
  void aCloseFromTheTaskDoesNotWaitAndTheLockIsReleasedWhenTheTaskEnds() {
    AtomicReference<Election> own = new AtomicReference<>();
    own.set(
        lock.lead(
            lease -> {
              own.get().close();
              ignoreInterrupts(lease, ofSeconds(5));
            }));

    world.sleep(ofSeconds(4));
    assertThat(terms).singleElement().matches(Lease::isValid);
    assertThat(own.get().isLeader()).isFalse();
    world.sleep(ofSeconds(4));
    assertThat(terms).hasSize(1);
    assertThat(isTaken()).isFalse();
  }

  @Test
  void closingTheLocksEndsThoseThatLeadAndThoseThatStand() {
    Election leader = leading(lock, this::serve);
    lock.lead(this::serve);

    locks.close();
    assertThat(leader.isLeader() || isTaken()).isFalse();
    assertThat(client.closes()).isOne();
    leader.close();
    world.sleep(ofMinutes(1));
    assertThat(terms).hasSize(1);
    assertThat(log.messages()).isEmpty();
    assertThatIllegalStateException().isThrownBy(() -> lock.lead(this::serve));
  }

  @Test
  void tasksShareTheTwoSecondsOfAClosingLocksAndASlowerOneKeepsItsLock() {
    leading(lock, lease -> ignoreInterrupts(lease, ofMinutes(1)));
    leading(locks.lock("other"), lease -> ignoreInterrupts(lease, ofMinutes(1)));
    Duration start = now();

    locks.close();
    assertTimeIs(start.plusSeconds(2));
    world.sleep(ofSeconds(50));
    assertThat(terms).allMatch(Lease::isValid);
    world.sleep(ofSeconds(10));
    assertThat(isTaken()).isFalse();
    assertThat(client.closes()).isOne();
  }

  @Test
  void theBuildersMaximumDoesNotApplyButTheLocksOwnDoesToEachTerm() {
    Locks limited = Locks.builder().store(client("S")).holdAtMost(ofSeconds(5)).build();
    leading(limited.lock("job"), this::serve);
    world.sleep(ofMinutes(1));
    assertThat(interrupts).isEmpty();

    leading(limited.lock("other").holdAtMost(ofSeconds(10)), this::serve);
    world.sleep(ofSeconds(25));
    assertThat(interrupts).hasSize(2);
  }

  @Test
  void aMinimumOutlastsATaskThatReturnsAtOnce() {
    lock.holdAtLeast(ofSeconds(20)).lead(terms::add);

    world.sleep(ofSeconds(50));
    assertThat(terms).hasSize(3);
  }

  private Election leading(DistributedLock wanted, LockedTask<?> task) {
    Election election = wanted.lead(task);
    world.sleep(ofMillis(2));
    assertThat(election.isLeader()).isTrue();
    return election;
  }

  private void serve(Lease lease) throws InterruptedException {
    terms.add(lease);
    try {
      world.sleepInterruptibly(Duration.ofDays(1));
    } catch (InterruptedException e) {
      interrupts.add(now());
      throw e;
    }
  }

  private void ignoreInterrupts(Lease lease, Duration time) {
    terms.add(lease);
    world.sleep(time);
  }
}
