package io.github.batonlock.springtests;

import static io.github.batonlock.reactor.ReactorLocks.withLock;
import static io.github.batonlock.reactor.ReactorLocks.withLockMany;
import static io.github.batonlock.springtests.Outcomes.assertFailure;
import static io.github.batonlock.springtests.Outcomes.assertStays;
import static io.github.batonlock.springtests.Outcomes.assertValue;
import static io.github.batonlock.springtests.Outcomes.resultOf;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.reactor.ReactorLocks;
import io.github.batonlock.servers.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class ReactorLocksTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @AutoClose private final FakeFleet fleet = new FakeFleet();
  private final DistributedLock lock = fleet.node().lock("job");

  interface Bank {
    Mono<String> debit(String account, long token);
  }

  /** The manual's example. */
  static Mono<String> debit(Locks locks, Bank bank, String account) {
    return ReactorLocks.withLock(
        locks.lock("account:" + account),
        Duration.ofSeconds(5),
        lease -> bank.debit(account, lease.fencingToken()));
  }

  @Test
  void eachSubscriptionTakesTheLockAndGetsItsResultAfterTheRelease() {
    Mono<String> debit =
        debit(fleet.node(), (account, token) -> Mono.just(fleet.held().keySet() + " " + token), "7")
            .doOnNext(result -> assertThat(fleet.held()).isEmpty());
    assertThat(fleet.held()).isEmpty();

    assertThat(List.of(resultOf(debit), resultOf(debit)))
        .doesNotHaveDuplicates()
        .allMatch(result -> result.startsWith("[account:7] "));
  }

  @Test
  void subscriptionsShareUpToTheLimitAndACancelledOneMakesRoom() throws Exception {
    List<Pause> works = List.of(new Pause(), new Pause(), new Pause());
    Function<Pause, CompletableFuture<?>> start =
        work ->
            withLock(lock.sharedBy(2), Duration.ofHours(1), lease -> work.get().then()).toFuture();
    var first = start.apply(works.get(0));
    var second = start.apply(works.get(1));
    works.subList(0, 2).forEach(Pause::awaitBegin);
    assertFailure(withLock(lock, ZERO, Mono::just)).isInstanceOf(LockTimeoutException.class);
    var third = start.apply(works.get(2));
    fleet.awaitWaiters("job", 1);
    assertThat(works.get(2).hasBegun()).isFalse();

    first.cancel(false);

    works.get(2).awaitBegin();
    works.forEach(Pause::end);
    resultOf(CompletableFuture.allOf(second, third));
    await().until(() -> fleet.held().isEmpty());
  }

  @Test
  void workThatIsEmptyFailsThrowsOrIsNullFreesTheLock() {
    IOException failure = new IOException("failed");
    assertValue(withLock(lock, ZERO, lease -> Mono.<String>empty())).isNull();
    assertFailure(withLock(lock, ZERO, lease -> Mono.error(failure))).isSameAs(failure);
    assertFailure(withLock(lock, ZERO, lease -> Mono.just(List.of().get(0))))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertFailure(withLock(lock, ZERO, lease -> null)).hasMessageContaining("returned null");
    assertThat(fleet.held()).isEmpty();
  }

  @Test
  void busyAnOutageAndInterruptOnLossAreErrorsAndNoWorkRuns() {
    try (Lease rival = fleet.hold("job")) {
      assertFailure(withLock(lock, ZERO, Mono::just)).isInstanceOf(LockTimeoutException.class);
    }
    assertFailure(withLock(lock.interruptOnLoss(), ZERO, Mono::just))
        .hasMessageContaining("interruptOnLoss");
    fleet.fail();
    assertFailure(withLock(lock, ZERO, Mono::just)).isInstanceOf(LockStoreException.class);
    fleet.recover();
  }

  @Test
  void theWorkSeesTheSubscribersContextAndDemand() {
    List<String> items = new CopyOnWriteArrayList<>();
    var subscriber =
        new BaseSubscriber<String>() {
          @Override
          protected void hookOnSubscribe(Subscription subscription) {
            request(2);
          }

          @Override
          protected void hookOnNext(String item) {
            items.add(item);
          }
        };
    withLockMany(
            lock,
            ZERO,
            lease -> Flux.deferContextual(c -> Flux.range(1, 3).map(i -> c.get("p") + "" + i)))
        .contextWrite(context -> context.put("p", "n"))
        .subscribe(subscriber);

    await().until(() -> items.size() == 2);
    assertStays(() -> items.size() == 2 && fleet.held().containsKey("job"));
    subscriber.request(1);
    await().until(subscriber::isDisposed);
    assertThat(items).containsExactly("n1", "n2", "n3");
    assertThat(fleet.held()).isEmpty();
  }

  @Test
  void aCancellationReachesTheWorkBeforeTheRelease() {
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<Boolean> validAtCancel = new CompletableFuture<>();
    Disposable call =
        withLock(
                lock,
                ZERO,
                lease ->
                    Mono.never()
                        .doOnRequest(n -> started.complete(null))
                        .doOnCancel(() -> validAtCancel.complete(lease.isValid())))
            .subscribe();
    resultOf(started);

    call.dispose();

    assertThat(resultOf(validAtCancel)).isTrue();
    await().until(() -> fleet.held().isEmpty());
  }

  @Test
  void cancelledWorkKeepsTheLockWhileItRunsInsideItsSubscription() {
    CompletableFuture<Lease> started = new CompletableFuture<>();
    CompletableFuture<Void> finish = new CompletableFuture<>();
    Disposable call =
        withLock(
                lock,
                ZERO,
                lease -> Mono.fromCallable(() -> started.complete(lease) && finish.join() == null))
            .subscribe();
    Lease lease = resultOf(started);

    call.dispose();

    assertStays(lease::isValid);
    finish.complete(null);
    await().until(() -> fleet.held().isEmpty());
  }

  @Test
  void aCancelledWaitLeavesTheQueueAndRunsNoWork() throws InterruptedException {
    AtomicInteger runs = new AtomicInteger();
    try (Lease rival = fleet.hold("job")) {
      Disposable call =
          withLock(lock, ofSeconds(60), lease -> Mono.just(runs.incrementAndGet())).subscribe();
      fleet.awaitWaiters("job", 1);
      call.dispose();
    }

    assertValue(withLock(lock, ofSeconds(60), lease -> Mono.just(runs.get()))).isEqualTo(0);
  }

  @Test
  void aLossCancelsTheWorkAndIsSignalled() {
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<Void> cancelled = new CompletableFuture<>();
    var result =
        withLockMany(
                lock,
                ZERO,
                lease ->
                    Flux.never()
                        .doOnRequest(n -> started.complete(null))
                        .doOnCancel(() -> cancelled.complete(null)))
            .then()
            .toFuture();
    resultOf(started);

    fleet.lose("job");

    assertFailure(result).isInstanceOf(LeaseLostException.class);
    assertThat(cancelled).isDone();
  }

  @Test
  void aLossThatOnlyTheReleaseFindsReplacesTheResult() {
    assertFailure(
            withLock(lock, ZERO, lease -> Mono.just(1).doOnNext(one -> fleet.loseSilently("job"))))
        .isInstanceOf(LeaseLostException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void aCancellationAtAnyInstantLeaksNoLease(String client) {
    Random random = new Random(1);
    Queue<Lease> leases = new ConcurrentLinkedQueue<>();
    try (Locks locks = open(client)) {
      resultOf(withLock(locks.lock("warm-up"), PATIENCE, Mono::just));
      for (int i = 0; i < 1000; i++) {
        Disposable call =
            withLock(
                    locks.lock("any:" + i % 50),
                    PATIENCE,
                    lease -> Mono.just(leases.add(lease)).then(Mono.never()))
                .subscribe();
        LockSupport.parkNanos(random.nextInt(1 << random.nextInt(21)));
        call.dispose();
      }

      for (int i = 0; i < 50; i++) {
        resultOf(withLock(locks.lock("any:" + i), PATIENCE, Mono::just));
      }
      assertThat(leases).isNotEmpty().noneMatch(Lease::isValid);
    }
  }

  /** The starts are spread out. Served in order, each would get 50 microseconds of the lock. */
  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void aThousandSubscribersWithShortTimeoutsGetWorkDone(String client) {
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger overlaps = new AtomicInteger();
    AtomicInteger timeouts = new AtomicInteger();
    AtomicInteger done = new AtomicInteger();
    try (Locks locks = open(client)) {
      Mono<Long> work =
          Mono.using(
              () -> inside.incrementAndGet() > 1 ? overlaps.incrementAndGet() : 0,
              entered -> Mono.delay(ofMillis(5)),
              entered -> inside.decrementAndGet());
      Flux<Long> subscriber =
          withLock(locks.lock("crowded"), PATIENCE, lease -> work)
              .timeout(ofMillis(50))
              .doOnNext(result -> done.incrementAndGet())
              .doOnError(failure -> timeouts.incrementAndGet())
              .onErrorComplete(TimeoutException.class)
              .repeat();
      CompletableFuture<Void> crowd =
          Flux.range(0, 1000)
              .flatMap(i -> subscriber.delaySubscription(ofNanos(i * 50_000L)), 1000)
              .then()
              .toFuture();
      try {
        await().until(() -> timeouts.get() > 5000);
        done.set(0);
        await().until(() -> done.get() >= 100 || crowd.isDone());
        assertThat(crowd).isNotDone();
      } finally {
        crowd.cancel(false);
      }

      resultOf(withLock(locks.lock("crowded"), PATIENCE, Mono::just));
      assertThat(overlaps).hasValue(0);
    }
  }

  /** With this timeout, a first wait lasts until even a cold client has subscribed. */
  private static Locks open(String client) {
    return Locks.builder().url(REDIS.url() + "?timeout=60s").provider(client).build();
  }
}
