package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import java.util.List;

/** What the scripts do for a place whose waiter has timed out or was cancelled. */
class GivingUpTest extends RedisFixture {
  private final RedisServer redis = redis();
  private final OtherWaiters others = closing(new OtherWaiters(redis));
  private final Heard heard = new Heard();

  @OnBothClients
  void takeOrLeaveTakesAGrantWhoseMessageWasLostWithTheFullLease(ClientKind client) {
    LockStore store = client.store(redis.url());
    WaitQueue.Place place = queueBehindHolder(store).place("job", "waiter", LONG_LEASE, 1, heard);
    place.ask(1);
    redis.call("ACL", "SETUSER", "default", "-publish");
    others.join("behind");
    closing(client.store(redis.url())).release("job", "holder"); // Its own would need no message.
    assertThat(redis.number("PTTL", "lock:job")).isBetween(1L, 5_000L);

    assertThat(place.takeOrLeave().isGranted()).isTrue();

    assertThat(heard.grants).hasValue(0);
    assertThat(ownerOf(redis, "job")).isEqualTo("waiter");
    assertThat(redis.number("PTTL", "lock:job"))
        .isGreaterThan(LONG_LEASE.minus(PATIENCE).toMillis());
    assertThat(StoredQueue.owners(redis)).containsExactly("behind");
  }

  @OnBothClients
  void takeOrLeaveLeavesTheQueueOfABusyLockInOneRequest(ClientKind client) {
    WaitQueue queue = queueBehindHolder(client.store(redis.url() + PATIENT));
    WaitQueue.Place place = queue.place("job", "waiter", LONG_LEASE, 1, heard);
    place.ask(1);
    assertThat(StoredQueue.owners(redis)).containsExactly("waiter");
    long before = scriptCalls(redis);

    assertThat(place.takeOrLeave().isGranted()).isFalse();

    assertThat(scriptCalls(redis)).isEqualTo(before + 1);
    assertThat(ownerOf(redis, "job")).isEqualTo("holder");
    assertThat(redis.list("KEYS", "*1:job")).isEmpty();
  }

  @OnBothClients
  void takeOrLeavePassesNobodyToALockThatHasLapsed(ClientKind client) {
    WaitQueue queue = queueBehindHolder(client.store(redis.url()));
    others.join("ahead", "waiter");
    redis.call("DEL", "lock:job");

    assertThat(queue.place("job", "waiter", LONG_LEASE, 1, heard).takeOrLeave().isGranted())
        .isFalse();

    assertThat(ownerOf(redis, "job")).isEqualTo("ahead");
    assertThat(StoredQueue.owners(redis)).isEmpty();
  }

  @OnBothClients
  void theThirdUnwantedGrantGoesToTheLastPlaceAndTheNextReleaseToTheFirst(ClientKind client) {
    LockStore store = client.store(redis.url());
    WaitQueue queue = queueBehindHolder(store);
    others.join("a", "b", "c", "d", "e", "f");

    List.of("holder", "a", "b").forEach(owner -> queue.passOn("job", owner));
    assertThat(others.told()).containsExactly("a granted", "b granted", "f granted");

    store.release("job", "f");
    queue.passOn("job", "c");
    assertThat(others.told()).containsExactly("c granted", "d granted");
  }

  @OnBothClients
  void everyOtherUnwantedGrantStillGoesToTheFirstPlace(ClientKind client) {
    WaitQueue queue = queueBehindHolder(client.store(redis.url()));
    others.join("a", "b", "c", "d", "e", "f");

    List.of("holder", "a", "b", "f", "c").forEach(owner -> queue.passOn("job", owner));

    assertThat(others.told())
        .containsExactly("a granted", "b granted", "f granted", "c granted", "e granted");
  }

  @OnBothClients
  void aPlaceThatWasNeverGrantedOnlyLeavesAndDoesNotCount(ClientKind client) {
    WaitQueue queue = queueBehindHolder(client.store(redis.url()));
    others.join("a", "b", "c", "d", "e");

    assertThat(List.of("a", "b", "c")).noneMatch(owner -> queue.passOn("job", owner));
    queue.passOn("job", "holder");

    assertThat(others.told()).containsExactly("d granted");
  }

  @OnBothClients
  void theCountOfUnwantedGrantsLapsesWithThePlaces(ClientKind client) {
    WaitQueue queue = queueBehindHolder(client.store(redis.url()));
    queue.place("job", "waiter", LONG_LEASE, 1, heard).ask(1);

    queue.passOn("job", "holder");

    assertThat(redis.number("PTTL", StoredFormatTest.PLACES)).isBetween(1L, 4_000L);
  }
}
