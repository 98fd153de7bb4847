package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Accounts.Use.EACH;
import static io.github.batonlock.springtests.Accounts.Use.PATIENT;
import static io.github.batonlock.springtests.Accounts.Use.READ;
import static io.github.batonlock.springtests.Outcomes.assertFailure;
import static io.github.batonlock.springtests.Outcomes.assertStays;
import static io.github.batonlock.springtests.Outcomes.assertValue;
import static io.github.batonlock.springtests.Outcomes.resultOf;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Lease;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.springtests.Accounts.Kind;
import io.github.batonlock.springtests.Accounts.Use;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Asynchronous calls that overlap inside one hold. */
class TurnsTest {
  @AutoClose private static final ConfigurableApplicationContext APP = Accounts.start();
  private static final FakeFleet FLEET = APP.getBean(FakeFleet.class);
  private static final List<String> A = List.of("a");

  @AfterEach
  void nothingIsLeftHeld() {
    await().until(() -> FLEET.held().isEmpty());
  }

  @ParameterizedTest
  @CsvSource({
    "EACH, EACH, 1",
    "EACH, PERMIT, 2",
    "EACH, READ, 4",
    "READ, READ, 4",
    "PERMIT, PERMIT, 1",
    "PERMIT, READ, 1"
  })
  void innerCallsOverlapUpToTheirLimitButNotUnderOnePermit(Use held, Use wanted, long fit) {
    assertValue(call(held, A, () -> howManyOfFourFit(wanted))).isEqualTo(fit);
  }

  @Test
  void aCallThatGetsNoTurnNamesItsLockAndLogsOneLine() {
    Supplier<Mono<?>> both =
        () -> Mono.when(call(EACH, A, Mono::never), call(EACH, A, Mono::empty));
    Runnable fail =
        () ->
            assertFailure(call(EACH, A, both))
                .isInstanceOfSatisfying(
                    LockTimeoutException.class,
                    busy -> assertThat(busy.name()).isEqualTo("account:a"))
                .hasMessageContaining("had its turn");

    assertThat(Logged.atDebug(fail)).filteredOn(line -> line.contains("skipped")).hasSize(1);
  }

  @Test
  void aPermitStaysOnePermitAtAnyDepth() {
    assertValue(call(Use.PERMIT, A, () -> call(READ, A, () -> howManyOfFourFit(READ))))
        .isEqualTo(1L);
  }

  @Test
  void aWriterWaitsForTheReadersBeforeItAndKeepsLaterOnesOut() {
    Pause reading = new Pause();
    Pause writing = new Pause();
    Mono<?> lateReader =
        call(READ, A, () -> Mono.just("read"))
            .cast(String.class)
            .onErrorReturn(LockTimeoutException.class, "busy");
    Supplier<Mono<?>> all =
        () -> Flux.merge(call(READ, A, reading), call(PATIENT, A, writing), lateReader).single();
    var result = call(EACH, A, all).toFuture();
    reading.awaitBegin();
    assertStays(() -> !writing.hasBegun());

    reading.end();
    writing.awaitBegin();
    writing.end();

    assertThat(resultOf(result)).isEqualTo("busy");
  }

  @Test
  void aReaderUnderAnExclusiveHoldCannotWriteBesideTheOtherReaders() {
    assertFailure(call(EACH, A, () -> call(READ, A, () -> call(EACH, A, Mono::empty))))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("no upgrade");
  }

  @Test
  void innerGroupsInOppositeOrdersNeitherDeadlockNorOverlap() {
    List<List<String>> pairs =
        List.of(List.of("a", "b"), List.of("b", "a"), List.of("c", "b"), List.of("a", "c"));
    Set<String> inUse = ConcurrentHashMap.newKeySet();
    Mono<?> transfers =
        Flux.fromIterable(pairs)
            .repeat(49)
            .flatMap(
                pair ->
                    call(PATIENT, pair, () -> useAlone(pair, inUse))
                        .subscribeOn(Schedulers.parallel()))
            .filter(Boolean.TRUE::equals)
            .count();

    assertValue(call(EACH, List.of("a", "b", "c"), () -> transfers)).isEqualTo(200L);
  }

  @Test
  void theContextHasNoSingleLeaseUnderEachKey() {
    Mono<?> hasLease = Mono.deferContextual(context -> Mono.just(context.hasKey(Lease.class)));
    assertValue(call(Use.ONE, "a", () -> hasLease)).isEqualTo(true);
    assertValue(call(Use.ONE, "a", () -> call(EACH, List.of("b"), () -> hasLease)))
        .isEqualTo(false);
  }

  private static Mono<?> useAlone(List<String> names, Set<String> inUse) {
    boolean alone = names.stream().allMatch(inUse::add);
    return Mono.just(alone)
        .publishOn(Schedulers.parallel())
        .doOnNext(ended -> names.forEach(inUse::remove));
  }

  /** None ends until each has either begun or been found busy. */
  private static Mono<?> howManyOfFourFit(Use use) {
    Pause work = new Pause();
    AtomicInteger undecided = new AtomicInteger(4);
    Runnable decided =
        () -> {
          if (undecided.decrementAndGet() == 0) {
            work.end();
          }
        };
    Mono<?> one =
        call(use, A, () -> Mono.fromRunnable(decided).then(work.get()).thenReturn("ran"))
            .doOnError(busy -> decided.run())
            .onErrorComplete(LockTimeoutException.class);
    return Flux.range(0, 4).flatMap(i -> one).count();
  }

  private static Mono<?> call(Use use, Object ids, Supplier<Mono<?>> work) {
    return Kind.MONO.call(APP, use, ids, work);
  }
}
