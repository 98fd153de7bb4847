package io.github.batonlock.inmemory.internal.store;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.WaitQueue.Place;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the kit cannot see on a real clock: exact moments, exact messages, and memory. */
class MemoryStoreTest {
  private static final Duration LEASE = ofSeconds(30);

  private long now;
  private final LockTable table = new LockTable(() -> now, WaitQueue.PLACE_LIFE, 0);
  private final MemoryStore store = new MemoryStore(table, "");
  private final List<String> messages = new ArrayList<>();

  @Test
  void aLockLapsesAtTheVeryEndOfItsLatestRenewal() {
    store.tryAcquire("job", "a", ofMillis(100));
    pass(ofMillis(99));
    assertThat(store.renew("job", "a", ofMillis(100))).isTrue();

    pass(ofMillis(100).minusNanos(1));
    assertThat(store.tryAcquire("job", "b", LEASE).remaining()).contains(Duration.ofNanos(1));

    pass(Duration.ofNanos(1));
    assertThat(store.renew("job", "a", LEASE)).isFalse();
    assertThat(store.release("job", "a")).isFalse();
    assertThat(store.tryAcquire("job", "b", LEASE).fencingToken()).isEqualTo(2);
  }

  @Test
  void aLapsedHolderIsNoHolderWhileWaitersKeepItsNameInMemory() {
    store.tryAcquire("job", "a", ofSeconds(1));
    queue("b");
    pass(ofSeconds(1));

    assertThat(store.holder("job")).isEmpty();
    assertThat(store.renew("job", "a", LEASE)).isFalse();
    assertThat(store.release("job", "a")).isFalse();
  }

  @Test
  void releasedAndRefusedNamesLeaveNothing() {
    store.tryAcquire("job", "a", LEASE);
    queue("b");
    store.release("job", "a");
    store.release("job", "b");
    store.renew("other", "a", LEASE);
    store.holder("third");

    assertThat(table.size()).isZero();
  }

  @Test
  void noLockIsEvictedAndLapsedOnesAreSweptByLaterCalls() {
    for (int i = 0; i < 50_000; i++) {
      store.tryAcquire("name" + i, "a", LEASE);
    }
    assertThat(table.size()).isEqualTo(50_000);

    pass(ofSeconds(32));
    for (int i = 0; i < 100; i++) {
      store.tryAcquire("job", "a", LEASE);
      store.release("job", "a");
    }
    assertThat(table.size()).isZero();
  }

  @Test
  void aReleaseHandsOverToTheFirstWaiterAloneUnderItsLatestStamp() {
    store.tryAcquire("job", "a", LEASE);
    Place first = queue("b");
    place(store, "c", ofSeconds(2)).ask(1);
    first.ask(7);

    store.release("job", "a");
    assertThat(messages).containsExactly("b: stamp 7, token 2, 5000 ms");
    assertThat(store.holder("job").flatMap(Holder::remaining)).contains(ofSeconds(5));

    store.release("job", "b");
    assertThat(messages).hasSize(2).endsWith("c: stamp 1, token 3, 2000 ms");
  }

  @Test
  void askingAgainTurnsAGrantIntoAFullLease() {
    store.tryAcquire("job", "a", LEASE);
    Place place = queue("b");
    store.release("job", "a");

    assertThat(place.ask(2).fencingToken()).isEqualTo(2);
    assertThat(place.isQueued()).isFalse();
    assertThat(store.holder("job").flatMap(Holder::remaining)).contains(LEASE);
  }

  @Test
  void aNewcomerThatFindsTheHolderLapsedLetsTheWaiterIn() {
    store.tryAcquire("job", "a", ofSeconds(1));
    queue("b");
    pass(ofSeconds(1));

    assertThat(store.tryAcquire("job", "c", LEASE).isGranted()).isFalse();
    assertThat(messages).containsExactly("b: stamp 1, token 2, 5000 ms");
  }

  @Test
  void lapsedPlacesAndClosedStoresArePassedOver() {
    store.tryAcquire("job", "a", LEASE);
    queue("silent");
    pass(ofSeconds(3));
    MemoryStore closing = new MemoryStore(table, "");
    place(closing, "closed", LEASE).ask(1);
    queue("live");
    closing.close();
    pass(ofSeconds(1));

    store.release("job", "a");
    assertThat(messages).containsExactly("live: stamp 1, token 2, 5000 ms");
  }

  @Test
  void aWaiterWhosePlaceLapsedGoesToTheBack() {
    store.tryAcquire("job", "a", LEASE);
    Place first = queue("b");
    Place late = queue("late");
    pass(ofSeconds(3));
    first.ask(2);
    queue("c");
    pass(ofSeconds(1));
    late.ask(2);

    store.release("job", "a");
    store.release("job", "b");
    assertThat(store.holder("job").map(Holder::owner)).contains("c");
  }

  @Test
  void aWaiterThatGivesUpLeavesTheQueueOrPassesOnItsGrant() {
    store.tryAcquire("job", "a", LEASE);
    Place tooLate = queue("b");
    queue("c");
    queue("d");

    assertThat(store.release("job", "c")).isFalse();
    tooLate.close();
    store.release("job", "a");
    store.release("job", "b");
    assertThat(messages).containsExactly("d: stamp 1, token 3, 5000 ms");
  }

  @Test
  void takeOrLeaveTurnsAGrantIntoAFullLease() {
    store.tryAcquire("job", "a", LEASE);
    Place place = queue("b");
    store.release("job", "a");

    assertThat(place.takeOrLeave().fencingToken()).isEqualTo(2);
    assertThat(store.holder("job").flatMap(Holder::remaining)).contains(LEASE);
  }

  @Test
  void takeOrLeaveLeavesTheQueueOfABusyLock() {
    store.tryAcquire("job", "a", LEASE);
    Place place = queue("b");
    queue("c");

    assertThat(place.takeOrLeave().isGranted()).isFalse();
    store.release("job", "a");
    assertThat(messages).containsExactly("c: wake", "c: stamp 1, token 2, 5000 ms");
  }

  @Test
  void takeOrLeavePassesNobodyToALockThatHasLapsed() {
    store.tryAcquire("job", "a", ofSeconds(1));
    queue("b");
    Place behind = queue("c");
    pass(ofSeconds(1));

    assertThat(behind.takeOrLeave().isGranted()).isFalse();
    assertThat(store.release("job", "b")).isTrue();
    assertThat(store.holder("job")).isEmpty();
  }

  @Test
  void theThirdUnwantedGrantGoesToTheLastPlaceAndTheNextReleaseToTheFirst() {
    store.tryAcquire("job", "a", LEASE);
    List.of("b", "c", "d", "e", "f", "g").forEach(this::queue);

    assertThat(List.of("a", "b", "c")).allMatch(owner -> store.passOn("job", owner));
    store.release("job", "g");
    store.passOn("job", "d");

    assertThat(messages).map(message -> message.charAt(0)).containsExactly('b', 'c', 'g', 'd', 'e');
  }

  @Test
  void everyOtherUnwantedGrantStillGoesToTheFirstPlace() {
    store.tryAcquire("job", "a", LEASE);
    List.of("b", "c", "d", "e", "f", "g").forEach(this::queue);

    List.of("a", "b", "c", "g", "d").forEach(owner -> store.passOn("job", owner));

    assertThat(messages).map(message -> message.charAt(0)).containsExactly('b', 'c', 'g', 'd', 'f');
  }

  @Test
  void aPlaceThatWasNeverGrantedOnlyLeavesAndDoesNotCount() {
    store.tryAcquire("job", "a", LEASE);
    List.of("b", "c", "d", "e", "f").forEach(this::queue);

    assertThat(List.of("b", "c", "d")).noneMatch(owner -> store.passOn("job", owner));
    store.passOn("job", "a");

    assertThat(store.holder("job").map(Holder::owner)).contains("e");
  }

  @Test
  void aReleaseAfterAMinimumHoldStartsTheCountOfUnwantedGrantsAgain() {
    store.tryAcquire("job", "a", LEASE);
    List.of("b", "c", "d", "e", "f").forEach(this::queue);
    store.passOn("job", "a");
    store.passOn("job", "b");

    store.releaseAfter("job", "c", ofMillis(100));
    pass(ofMillis(100));
    store.tryAcquire("job", "newcomer", LEASE);
    assertThat(store.passOn("job", "d")).isTrue();

    assertThat(store.holder("job").map(Holder::owner)).contains("e");
  }

  @Test
  void releaseAfterShortensOnlyTheOwnersLockAndWakesTheFirstPlace() {
    store.tryAcquire("job", "a", LEASE);
    queue("b");
    queue("c");

    assertThat(store.releaseAfter("job", "a", ofMillis(100))).isTrue();
    assertThat(store.releaseAfter("job", "b", ofMillis(1))).isFalse();

    assertThat(store.holder("job").flatMap(Holder::remaining)).contains(ofMillis(100));
    assertThat(messages).containsExactly("b: wake");
  }

  @Test
  void onlyTheFirstInLineFollowsTheHoldersLease() {
    store.tryAcquire("job", "a", LEASE);
    assertThat(place(store, "b", LEASE).ask(1).remaining()).contains(LEASE);
    assertThat(place(store, "c", LEASE).ask(1).remaining()).isEmpty();

    store.renew("job", "a", LEASE);
    store.renew("job", "a", ofMillis(100));
    store.release("job", "b");
    assertThat(messages).containsExactly("b: wake", "c: wake");
  }

  @Test
  void aClosedStoreFailsAndFreesNothing() {
    store.tryAcquire("job", "a", LEASE);
    store.close();

    assertThatThrownBy(() -> store.release("job", "a")).isInstanceOf(LockStoreException.class);
    assertThat(table.holder("job")).isPresent();
  }

  private void pass(Duration time) {
    now += time.toNanos();
  }

  private Place queue(String owner) {
    Place place = place(store, owner, LEASE);
    place.ask(1);
    assertThat(place.isQueued()).isTrue();
    return place;
  }

  private Place place(MemoryStore client, String owner, Duration lease) {
    return client.place(
        "job",
        owner,
        lease,
        1,
        new WaitQueue.Listener() {
          @Override
          public void granted(long stamp, long token, Duration lasts) {
            messages.add(
                owner + ": stamp " + stamp + ", token " + token + ", " + lasts.toMillis() + " ms");
          }

          @Override
          public void wake() {
            messages.add(owner + ": wake");
          }
        });
  }
}
