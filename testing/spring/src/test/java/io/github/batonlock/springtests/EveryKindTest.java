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
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.springtests.Accounts.Kind;
import io.github.batonlock.springtests.Accounts.Use;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Shared locks and {@code eachKey}, on every kind of method. */
@ParameterizedClass
@EnumSource(Kind.class)
class EveryKindTest {
  @AutoClose private static final ConfigurableApplicationContext APP = Accounts.start();
  private static final FakeFleet FLEET = APP.getBean(FakeFleet.class);
  private static final List<String> A = List.of("a");
  private static final List<String> A_AND_B = List.of("b", "a", "b");

  @Parameter Kind kind;

  @AfterEach
  void nothingIsLeftHeld() {
    await().until(() -> FLEET.held().isEmpty());
  }

  @Test
  void eachNameIsLockedOnceAndHasItsOwnLease() {
    Supplier<Mono<?>> names =
        () ->
            Mono.just(
                List.of(
                    FLEET.held().keySet(),
                    CurrentLease.of("account:a").name(),
                    CurrentLease.of("account:b").name()));

    assertThat(resultOf(start(EACH, A_AND_B, names)))
        .isEqualTo(List.of(Set.of("account:a", "account:b"), "account:a", "account:b"));
    assertThat(FLEET.held()).isEmpty();
  }

  @Test
  void noLeaseStandsInForAnother() {
    assertFailure(start(EACH, A, () -> Mono.just(CurrentLease.get())))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("CurrentLease.of(\"account:a\")");
    assertFailure(start(EACH, A, () -> Mono.just(CurrentLease.of("a"))))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("whole name");
  }

  @Test
  void oneBusyNameFailsTheCallAndFreesTheRest() {
    Pause work = new Pause();
    try (Lease rival = FLEET.hold("account:b")) {
      assertFailure(start(EACH, A_AND_B, work))
          .isInstanceOfSatisfying(
              LockTimeoutException.class, busy -> assertThat(busy.name()).isEqualTo("account:b"))
          .hasMessageStartingWith("Lock 'account:b' was still busy")
          .hasMessageContaining(FLEET.held().get("account:b").owner())
          .hasMessageEndingWith("set waitFor or skipIfBusy on @Locked.");
      assertThat(FLEET.held()).containsOnlyKeys("account:b");
    }
    assertThat(work.hasBegun()).isFalse();
  }

  @Test
  void aBusyCallLogsOneLine() {
    try (Lease rival = FLEET.hold("account:logged")) {
      assertThat(Logged.atDebug(() -> assertFailure(start(ONE, "logged", Mono::empty))))
          .filteredOn(line -> line.contains("account:logged"))
          .singleElement()
          .asString()
          .contains("skipped");
    }
  }

  @Test
  void aCallWaitsInTheOrderOfTheNamesAndStartsAgainAfterALoss() throws Exception {
    CompletableFuture<?> result;
    try (Lease rival = FLEET.hold("account:b")) {
      result = start(PATIENT, A_AND_B, () -> Mono.just(CurrentLease.of("account:a").isValid()));
      FLEET.awaitWaiters("account:b", 1);
      assertThat(FLEET.held()).containsKey("account:a");

      FLEET.lose("account:a");

      await().until(() -> FLEET.held().containsKey("account:a"));
    }
    assertThat(resultOf(result)).isEqualTo(true);
  }

  @Test
  void aCancelledWaitFreesWhatItTook() throws Exception {
    try (Lease rival = FLEET.hold("account:b")) {
      var result = start(PATIENT, A_AND_B, Mono::empty);
      FLEET.awaitWaiters("account:b", 1);

      result.cancel(true);

      await().until(() -> !FLEET.held().containsKey("account:a"));
    }
  }

  @Test
  void theLossOfAnyNameIsTheLossOfTheCall() {
    Pause work = new Pause();
    var result = start(EACH, A_AND_B, work);
    work.awaitBegin();

    FLEET.lose("account:b");
    if (kind == Kind.BLOCKING || kind == Kind.FUTURE) {
      work.end(); // The others are cancelled.
    }

    assertFailure(result).isInstanceOf(LeaseLostException.class).hasMessageContaining("account:b");
  }

  @Test
  void anEmptyCollectionFailsTheCall() {
    assertFailure(start(EACH, List.of(), Mono::empty))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("is empty");
  }

  @Test
  void aCallOnOneOfTheNamesReentersAndSeesTheOthers() {
    Supplier<Mono<?>> outer =
        () -> {
          List<Lease> leases = List.of(CurrentLease.of("account:a"), CurrentLease.of("account:b"));
          return call(
                  ONE,
                  "b",
                  () -> Mono.just(List.of(CurrentLease.of("account:a"), CurrentLease.get())))
              .map(inner -> inner.equals(leases) && leases.get(1).isValid());
        };

    assertThat(resultOf(start(EACH, A_AND_B, outer))).isEqualTo(true);
  }

  @Test
  void aGroupTakesAndReleasesOnlyTheNamesThatAreNotHeldYet() {
    Supplier<Mono<?>> outer =
        () ->
            call(EACH, List.of("a", "b", "c"), () -> Mono.just(FLEET.held().size()))
                .map(inside -> List.of(inside, FLEET.held().keySet()));

    assertThat(resultOf(start(ONE, "b", outer))).isEqualTo(List.of(3, Set.of("account:b")));
  }

  @Test
  void aBusyGroupLeavesTheOuterHoldAsItWas() {
    Supplier<Mono<?>> outer =
        () ->
            call(EACH, A_AND_B, Mono::empty)
                .then(Mono.just(false))
                .onErrorResume(
                    LockTimeoutException.class,
                    busy -> Mono.just(FLEET.held().containsKey("account:a")));

    try (Lease rival = FLEET.hold("account:b")) {
      assertThat(resultOf(start(ONE, "a", outer))).isEqualTo(true);
    }
  }

  @Test
  void aGroupUnderALostLeaseFailsWithoutWaitingForTheRest() {
    Supplier<Mono<?>> outer =
        () -> {
          FLEET.lose("account:a");
          return call(PATIENT, A_AND_B, Mono::empty);
        };

    try (Lease rival = FLEET.hold("account:b")) {
      assertFailure(start(ONE, "a", outer)).isInstanceOf(LeaseLostException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({"READ, true", "PERMIT, false"})
  void callsShareUpToTheirLimitAndKeepAWriterOut(Use use, boolean thirdFits) {
    List<Pause> works = List.of(new Pause(), new Pause());
    var results = works.stream().map(work -> start(use, A_AND_B, work)).toList();
    works.forEach(Pause::awaitBegin);

    assertValue(
            call(use, A, () -> Mono.just(true))
                .cast(Boolean.class)
                .onErrorReturn(LockTimeoutException.class, false))
        .isEqualTo(thirdFits);
    assertFailure(start(ONE, "b", Mono::empty)).isInstanceOf(LockTimeoutException.class);

    works.forEach(Pause::end);
    results.forEach(Outcomes::resultOf);
  }

  @ParameterizedTest
  @CsvSource({
    "READ, EACH, 'held as shared, and cannot be entered again as exclusive'",
    "READ, PERMIT, 'held as shared, and cannot be entered again as shared by 2'",
    "PERMIT, EACH, 'held as shared by 2, and cannot be entered again as exclusive'"
  })
  void anUpgradeIsRefusedBeforeAnyOtherNameIsAskedFor(Use held, Use wanted, String reason) {
    try (Lease rival = FLEET.hold("account:a")) {
      assertFailure(start(held, List.of("b"), () -> call(wanted, A_AND_B, Mono::empty)))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining(reason);
    }
  }

  @ParameterizedTest
  @CsvSource({"EACH, READ", "EACH, PERMIT", "PERMIT, PERMIT", "PERMIT, READ", "READ, READ"})
  void aCallWithNoLowerLimitSharesTheOuterLease(Use held, Use wanted) {
    Supplier<Mono<?>> outer =
        () -> {
          Lease lease = CurrentLease.of("account:a");
          return call(wanted, A, () -> Mono.just(CurrentLease.of("account:a")))
              .map(inner -> inner.equals(lease) && lease.isValid());
        };

    assertThat(resultOf(start(held, A, outer))).isEqualTo(true);
  }

  private Mono<?> call(Use use, Object ids, Supplier<Mono<?>> work) {
    return kind.call(APP, use, ids, work);
  }

  /** On a thread that may block, and that a cancellation interrupts. */
  private CompletableFuture<?> start(Use use, Object ids, Supplier<Mono<?>> work) {
    return call(use, ids, work).subscribeOn(Schedulers.boundedElastic()).toFuture();
  }
}
