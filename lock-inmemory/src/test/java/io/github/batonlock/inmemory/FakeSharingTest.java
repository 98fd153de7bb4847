package io.github.batonlock.inmemory;

import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Election;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LockGroup;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Shared locks, groups and elections under the fleet's faults and its time. */
class FakeSharingTest extends FleetFixture {
  private final DistributedLock here = a.lock("job");
  private final DistributedLock there = b.lock("job");

  @Test
  void aLossTakesTheNameFromAllItsHoldersAndLetsTheWriterIn() throws Exception {
    List<Lease> readers = List.of(take(here.shared()), take(here.shared()), take(there.shared()));
    CompletableFuture<Lease> writer = queue(there, 1);

    fleet.lose("job");

    assertThat(readers).noneMatch(Lease::isValid);
    assertThat(writer).isCompleted();
  }

  @Test
  void aCrashedHoldersPermitComesBackWhenItsOwnLeaseEnds() throws Exception {
    Locks doomed = fleet.node();
    take(doomed.lock("job").sharedBy(2).withLease(ofSeconds(45)));
    Lease survivor = take(here.sharedBy(2));
    CompletableFuture<Lease> next = queue(there.sharedBy(2), 1);

    fleet.crash(doomed);
    fleet.advance(ofSeconds(40));
    assertThat(next).isNotDone();
    fleet.advance(ofSeconds(5));

    assertThat(next).isCompleted();
    assertThat(survivor.isValid()).isTrue();
  }

  @Test
  void aJumpToTheEndOfOneHoldersMinimumFreesItsPermit() {
    take(here.sharedBy(2).withLease(ofMinutes(10)));
    take(here.sharedBy(2).holdAtLeast(ofMinutes(1))).close();

    fleet.advance(ofSeconds(50));
    assertThat(there.sharedBy(2).tryAcquire()).isEmpty();
    fleet.advance(ofSeconds(10));

    assertThat(there.sharedBy(2).tryAcquire()).isPresent();
  }

  @Test
  void readersGetInWhenTheWriterAheadOfThemTimesOutOrIsCutOff() throws Exception {
    take(here.shared());
    var unused = there.acquireAsync(ofSeconds(30));
    fleet.awaitWaiters("job", 1);
    CompletableFuture<Lease> behindImpatient = queue(here.shared(), 2);
    var unusedToo = queue(there, 3);
    CompletableFuture<Lease> behindCutOff = queue(here.shared(), 4);

    fleet.advance(ofSeconds(30));
    assertThat(behindImpatient).isCompleted();
    assertThat(behindCutOff).isNotDone();
    fleet.fail(b);

    assertThat(behindCutOff).isCompleted();
  }

  @Test
  void moreReadersThanALineHasPlacesAllFollowAWriter() throws Exception {
    Lease writer = take(here);
    var readers = Stream.generate(() -> there.shared().acquireAsync(FOREVER)).limit(100).toList();
    fleet.awaitWaiters("job", 100);

    writer.close();
    fleet.advance(Duration.ZERO);

    assertThat(readers).allSatisfy(reader -> assertThat(reader).isCompleted());
  }

  @Test
  void holdersAreShownLongestFirstAndFreedOneByOne() {
    Lease brief = take(here.shared());
    Lease lasting = take(there.shared().withLease(ofMinutes(5)));
    assertThat(fleet.held().get("job").owner()).startsWith("node-2/");

    assertThat(here.forceRelease(here.holder().orElseThrow())).isTrue();

    assertThat(here.holder().orElseThrow().owner()).startsWith("node-1/");
    assertThat(lasting.release()).isFalse();
    assertThat(brief.release()).isTrue();
  }

  @Test
  void aGroupThatLosesANameWhileItWaitsTakesItAgain() throws Exception {
    Lease outsider = fleet.hold("job");
    CompletableFuture<LeaseGroup> group = LockGroup.of(here, a.lock("first")).acquireAsync(FOREVER);
    fleet.awaitWaiters("job", 1);

    fleet.lose("first");
    outsider.close();
    fleet.advance(Duration.ZERO);

    assertThat(group).isCompletedWithValueMatching(LeaseGroup::isValid);
    assertThat(fleet.held()).containsOnlyKeys("first", "job");
  }

  @Test
  void theNextNodeLeadsWhenACrashedLeadersLeaseEnds() throws Exception {
    Election first = here.lead(lease -> Thread.sleep(Long.MAX_VALUE));
    await().until(first::isLeader);
    Election second = there.lead(lease -> Thread.sleep(Long.MAX_VALUE));
    fleet.awaitWaiters("job", 1);

    fleet.crash(a);
    fleet.advance(ofSeconds(30));

    assertThat(first.isLeader()).isFalse();
    assertThat(second.isLeader()).isTrue();
    b.close();
    assertThat(fleet.held()).isEmpty();
  }

  private static Lease take(DistributedLock lock) {
    return lock.tryAcquire().orElseThrow();
  }

  private CompletableFuture<Lease> queue(DistributedLock lock, int position)
      throws InterruptedException {
    CompletableFuture<Lease> lease = lock.acquireAsync(FOREVER);
    fleet.awaitWaiters("job", position);
    return lease;
  }
}
