package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Accounts.Use.EACH;
import static io.github.batonlock.springtests.Accounts.Use.ONE;
import static io.github.batonlock.springtests.Accounts.Use.PATIENT;
import static io.github.batonlock.springtests.Outcomes.assertFailure;
import static io.github.batonlock.springtests.Outcomes.assertValue;
import static io.github.batonlock.springtests.Outcomes.resultOf;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.spring.Locked;
import io.github.batonlock.springtests.Accounts.Kind;
import io.github.batonlock.springtests.Accounts.Use;
import io.github.batonlock.testing.Warnings;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The observation around a locked call, for every kind of method. */
class ObservationTest {
  @AutoClose
  private static final ConfigurableApplicationContext APP =
      Accounts.start(Traces.class, Jobs.class);

  private static final FakeFleet FLEET = APP.getBean(FakeFleet.class);
  private static final Traces TRACES = APP.getBean(Traces.class);
  private static final ObservationRegistry REGISTRY = APP.getBean(ObservationRegistry.class);
  private static final String CONTEXT_KEY = "micrometer.observation";
  private static final List<String> A = List.of("a");

  private final RuntimeException broken = new IllegalStateException("broken");

  @EnableAsync
  static class Jobs {
    @Locked(name = "job", skipIfBusy = true)
    void skippable() {}

    @Locked(name = "job", skipIfBusy = true)
    Mono<String> skippableMono() {
      return Mono.just("ran");
    }

    @Async
    @Locked("job")
    CompletableFuture<Void> failLater(Throwable failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }

  @AfterEach
  void nothingIsLeftHeldOrOpen() {
    await().until(() -> FLEET.held().isEmpty() && TRACES.openScopes.get() == 0);
    TRACES.reset();
  }

  @ParameterizedTest
  @EnumSource
  void itCoversTheWaitAndTheWorkAndMarksWhereTheWaitEnded(Kind kind) throws Exception {
    Pause work = new Pause();
    CompletableFuture<?> result;
    long stillWaitingAt;
    try (Lease rival = FLEET.hold("account:b")) {
      result = start(kind, PATIENT, List.of("b", "a"), work);
      FLEET.awaitWaiters("account:b", 1);
      assertThat(TRACES.steps).containsExactly("start");
      stillWaitingAt = System.currentTimeMillis();
    }
    work.awaitBegin();
    assertThat(TRACES.steps).containsExactly("start", "acquired");
    assertThat(TRACES.lastEventMillis).isGreaterThanOrEqualTo(stillWaitingAt);
    work.end();
    resultOf(result);

    Observation.Context call = ended("ran", "start", "acquired", "stop");
    assertThat(call.getName()).isEqualTo("baton.locked");
    assertThat(call.getContextualName()).isEqualTo("locked account");
    assertThat(call.getLowCardinalityKeyValues())
        .containsExactly(KeyValue.of("lock", "account"), KeyValue.of("outcome", "ran"));
    assertThat(call.getHighCardinalityKeyValues())
        .containsExactly(KeyValue.of("baton.name", "account:a, account:b"));
  }

  @ParameterizedTest
  @EnumSource
  void aBusyLockIsBusy(Kind kind) {
    try (Lease rival = FLEET.hold("account:a")) {
      assertFailure(start(kind, ONE, "a", Mono::empty));
    }
    assertThat(ended("busy", "start", "error", "stop").getError())
        .isInstanceOf(LockTimeoutException.class);
  }

  @Test
  void aLargeGroupShowsOnlyItsFirstNames() {
    resultOf(start(Kind.BLOCKING, EACH, IntStream.range(10, 33).toArray(), Mono::empty));

    assertThat(TRACES.stopped.get(0).getHighCardinalityKeyValue("baton.name").getValue())
        .endsWith("account:29 and 3 more");
  }

  @Test
  void aSkippedCallIsNoError() {
    try (Lease rival = FLEET.hold("job")) {
      APP.getBean(Jobs.class).skippable();
      ended("skipped", "start", "stop");
      TRACES.reset();
      assertValue(APP.getBean(Jobs.class).skippableMono()).isNull();
      ended("skipped", "start", "stop");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTimeoutThatTheMethodThrowsIsAFailureAndNotABusyLock(Kind kind) {
    var another = new LockTimeoutException("another", "Another lock is busy.");
    assertFailure(start(kind, ONE, "a", () -> Mono.error(another)));

    assertThat(ended("failed", "start", "acquired", "error", "stop").getError()).isSameAs(another);
  }

  @Test
  void theFailureInTheFutureOfAnAsyncMethodCounts() {
    assertFailure(APP.getBean(Jobs.class).failLater(broken));

    assertThat(ended("failed", "start", "acquired", "error", "stop").getError()).isSameAs(broken);
  }

  @ParameterizedTest
  @EnumSource
  void aStoreThatFailsIsAFailure(Kind kind) {
    FLEET.fail();
    try {
      assertFailure(start(kind, ONE, "a", Mono::empty));
    } finally {
      FLEET.recover();
    }
    assertThat(ended("failed", "start", "error", "stop").getError())
        .isInstanceOf(LockStoreException.class);
  }

  @ParameterizedTest
  @EnumSource
  void aLostLeaseIsLost(Kind kind) {
    Pause work = new Pause();
    var result = start(kind, ONE, "a", work);
    work.awaitBegin();
    FLEET.lose("account:a");
    work.end();
    assertFailure(result);

    assertThat(ended("lost", "start", "acquired", "error", "stop").getError())
        .isInstanceOf(LeaseLostException.class);
  }

  @ParameterizedTest
  @EnumSource
  void aCancelledWaitStopsItOnce(Kind kind) throws Exception {
    try (Lease rival = FLEET.hold("account:a")) {
      var result = start(kind, PATIENT, A, Mono::empty);
      FLEET.awaitWaiters("account:a", 1);
      result.cancel(true);
      ended("cancelled", "start", "stop");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FUTURE", "MONO", "FLUX", "SUSPEND"})
  void cancelledWorkStopsItOnceTheWorkHasEnded(Kind kind) {
    Pause work = new Pause();
    var result = kind.call(APP, ONE, "a", work).toFuture();
    work.awaitBegin();
    result.cancel(false);
    if (kind == Kind.FUTURE) { // Its work goes on.
      assertThat(TRACES.stopped).isEmpty();
      work.end();
    }

    ended("cancelled", "start", "acquired", "stop");
  }

  @ParameterizedTest
  @EnumSource
  void itIsAChildOfTheCallersObservationAndTheParentOfTheMethods(Kind kind) {
    Observation request = Observation.start("request", REGISTRY);
    Supplier<Mono<?>> work = () -> Mono.just(Observation.start("query", REGISTRY));
    Mono<?> call = kind.call(APP, ONE, "a", work);

    Object query =
        kind == Kind.BLOCKING || kind == Kind.FUTURE
            ? request.scoped(() -> resultOf(call))
            : resultOf(call.contextWrite(context -> context.put(CONTEXT_KEY, request)));

    Observation.Context locked = ended("ran", "start", "acquired", "stop");
    assertThat(locked.getParentObservation()).isSameAs(request);
    assertThat(((Observation) query).getContext().getParentObservation().getContextView())
        .isSameAs(locked);
  }

  @ParameterizedTest
  @EnumSource(names = {"MONO", "FLUX", "SUSPEND"})
  void aReactiveCallFindsItsParentInTheContextFromAnyThread(Kind kind) {
    Supplier<Mono<?>> inner =
        () -> kind.call(APP, ONE, "b", Mono::empty).subscribeOn(Schedulers.parallel());
    resultOf(start(kind, EACH, A, inner));

    assertThat(TRACES.stopped).hasSize(2);
    assertThat(TRACES.stopped.get(0).getParentObservation().getContextView())
        .isSameAs(TRACES.stopped.get(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"supports", "start", "acquired", "open", "close", "error", "stop"})
  void aHandlerThatThrowsChangesNoOutcomeAndLeavesNothingBehind(String step) {
    TRACES.failingStep = step;
    try (Warnings warnings = new Warnings()) {
      for (Kind kind : Kind.values()) {
        assertValue(kind.call(APP, ONE, "a", () -> Mono.just("done")).cast(String.class))
            .isEqualTo("done");
        assertFailure(kind.call(APP, ONE, "a", () -> Mono.error(broken))).hasMessage("broken");
        assertThat(FLEET.held()).isEmpty();
        assertThat(REGISTRY.getCurrentObservation()).isNull();
      }
      assertThat(warnings.containing("An observation handler threw")).isNotEmpty();
    }
  }

  /** The one observation, once it has stopped. */
  private static Observation.Context ended(String outcome, String... steps) {
    await().until(() -> !TRACES.stopped.isEmpty());
    assertThat(TRACES.steps).containsExactly(steps);
    Observation.Context call = TRACES.stopped.get(0);
    assertThat(call.getLowCardinalityKeyValue("outcome").getValue()).isEqualTo(outcome);
    return call;
  }

  /** On a thread that may block, and that a cancellation interrupts. */
  private static CompletableFuture<?> start(
      Kind kind, Use use, Object ids, Supplier<Mono<?>> work) {
    return kind.call(APP, use, ids, work).subscribeOn(Schedulers.boundedElastic()).toFuture();
  }
}
