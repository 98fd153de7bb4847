package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Outcomes.resultOf;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.Locks;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.spring.Locked;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;

/** The names that {@code eachKey} gives, and how it goes with the other attributes. */
class EachKeyTest {
  @AutoClose
  private static final ConfigurableApplicationContext APP =
      Apps.bare(Shop.class, ManualTest.FakeLocks.class);

  private static final FakeFleet FLEET = APP.getBean(FakeFleet.class);
  private final Shop shop = APP.getBean(Shop.class);

  public record Item(String sku) {}

  public record Cart(List<Item> items) {}

  static class Shop {
    @Locked(name = "k", eachKey = "#keys")
    Set<String> of(Object keys) {
      return FLEET.held().keySet();
    }

    @Locked(name = "k", eachKey = "{{#town, #number}, #other}")
    Set<String> written(String town, int number, Object other) {
      return FLEET.held().keySet();
    }

    @Locked(
        name = "k",
        eachKey = "{'a', 'b'}",
        waitFor = "1m",
        skipIfBusy = true,
        holdAtLeast = "1h")
    boolean patient() {
      return true;
    }

    @Locked(
        name = "k",
        eachKey = "{'a', 'b'}",
        waitFor = "1m",
        skipIfBusy = true,
        holdAtLeast = "1h")
    CompletableFuture<Boolean> patientLater() {
      return CompletableFuture.completedFuture(true);
    }

    @Locked("k:a")
    void aroundA(Runnable work) {
      work.run();
    }

    @Locked("k:a")
    CompletableFuture<?> aroundALater(Supplier<CompletableFuture<?>> work) {
      return work.get();
    }

    @Locked(name = "k", eachKey = "#cart.items.![sku]")
    Set<String> cart(Cart cart) {
      return FLEET.held().keySet();
    }

    @Locked(name = "k", eachKey = "#skus.![{#tenant, #this}]")
    Set<String> ofTenant(String tenant, String... skus) {
      return FLEET.held().keySet();
    }

    @Locked(name = "k", eachKey = "{'a', 'b'}", skipIfBusy = true, holdAtLeast = "1m")
    boolean ran() {
      return true;
    }

    @Locked(name = "k", eachKey = "{'a', 'b'}", skipIfBusy = true, holdAtLeast = "1m")
    CompletableFuture<Boolean> ranLater() {
      return CompletableFuture.completedFuture(true);
    }

    @Locked(name = "k", eachKey = "{'a', 'b'}", interruptOnLoss = true)
    void loseAndSleep() throws InterruptedException {
      var unused = CompletableFuture.runAsync(() -> FLEET.lose("k:b"));
      Thread.sleep(PATIENCE.toMillis());
    }
  }

  @AfterEach
  void nothingIsLeftHeld() {
    assertThat(FLEET.held()).isEmpty();
  }

  @Test
  void eachElementGivesTheNameThatKeyWould() {
    assertThat(shop.of(List.of(7, "7", DayOfWeek.MONDAY, Optional.of("x"))))
        .containsExactlyInAnyOrder("k:7", "k:MONDAY", "k:x");
    assertThat(shop.written("leeds", 1, "york")).containsExactlyInAnyOrder("k:leeds:1", "k:york");
    assertThat(List.of(new long[] {2, 1}, new String[] {"1", "2"}, Set.of(1, 2)))
        .allSatisfy(keys -> assertThat(shop.of(keys)).containsExactlyInAnyOrder("k:1", "k:2"));
    assertThat(shop.cart(new Cart(List.of(new Item("tea"), new Item("jam")))))
        .containsExactlyInAnyOrder("k:tea", "k:jam");
    assertThat(shop.ofTenant("acme", "tea", "jam"))
        .containsExactlyInAnyOrder("k:acme:tea", "k:acme:jam");
  }

  /** Joined to one name, it would guard none of its elements. */
  @Test
  void aListThatComesFromAnArgumentIsNotAKeyOfSeveralParts() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shop.written("leeds", 1, List.of("jam", "tea")))
        .withMessageContaining("give the collection itself to eachKey");
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void aLossOfTheCallersLeaseDuringTheWaitFailsTheCallAndKeepsNothing(
      boolean async, boolean granted) throws Exception {
    Lease rival = FLEET.hold("k:b");
    CompletableFuture<Boolean> inner = new CompletableFuture<>();
    Runnable blocking = () -> inner.completeAsync(shop::patient, Runnable::run);
    CompletableFuture<?> outer =
        async
            ? shop.aroundALater(() -> forward(shop.patientLater(), inner))
            : CompletableFuture.runAsync(() -> shop.aroundA(blocking));
    FLEET.awaitWaiters("k:b", 1);

    FLEET.lose("k:a");
    if (!granted) {
      FLEET.advance(Duration.ofMinutes(1));
    }
    rival.close();

    for (CompletableFuture<?> call : List.of(inner, outer)) {
      assertThat(call)
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withCauseInstanceOf(LeaseLostException.class);
    }
  }

  private static <T> CompletableFuture<T> forward(
      CompletableFuture<T> from, CompletableFuture<T> to) {
    return from.whenComplete(
        (value, failure) -> {
          boolean unused = failure == null ? to.complete(value) : to.completeExceptionally(failure);
        });
  }

  @Test
  void theLimitCountsDifferentNames() {
    assertThat(shop.of(IntStream.range(0, 1000).toArray())).hasSize(1000);
    assertThat(shop.of(Collections.nCopies(1001, "a"))).containsExactly("k:a");
  }

  static Stream<Arguments> badKeys() {
    return Stream.of(
        Arguments.of(null, "is null"),
        Arguments.of(Optional.empty(), "is null"),
        Arguments.of(new int[0], "is empty"),
        Arguments.of("a,b", "not a collection or an array"),
        Arguments.of(Map.of("a", 1), "not a collection or an array"),
        Arguments.of(Arrays.asList("a", null), "gives a key that is null"),
        Arguments.of(List.of("a", " "), "gives a key that is blank"),
        Arguments.of(List.of(List.of()), "gives a key that is a collection"),
        Arguments.of(List.of(List.of("jam", "tea")), "gives a key that is a collection"),
        Arguments.of(List.of(Set.of(1, 2)), "gives a key that is a collection"),
        Arguments.of(List.of(new Object()), "has no toString()"),
        Arguments.of(IntStream.range(0, 1001).toArray(), "at most 1,000 names"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("badKeys")
  void aBadValueIsRefusedBeforeAnyRequest(Object keys, String reason) {
    FLEET.fail(); // So any request would throw another exception.
    try {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> shop.of(keys))
          .withMessageContaining(reason);
    } finally {
      FLEET.recover();
    }
  }

  @Test
  void aBusyMessageShowsOnlyTheBusyName() {
    try (Lease rival = FLEET.hold("k:7")) {
      assertThatThrownBy(() -> shop.of(IntStream.range(0, 8).toArray()))
          .hasMessageStartingWith("Lock 'k:7' was still busy");
    }
  }

  @Test
  void holdAtLeastCountsForACallThatRanAndNotForOneThatSkipped() {
    try (Lease rival = FLEET.hold("k:b")) {
      assertThat(shop.ran()).isFalse();
      assertThat(resultOf(shop.ranLater())).isFalse();
      assertThat(FLEET.held()).containsOnlyKeys("k:b");
    }

    assertThat(shop.ran()).isTrue();

    assertThat(FLEET.held()).containsOnlyKeys("k:a", "k:b");
    FLEET.advance(Duration.ofMinutes(2));
  }

  @Test
  void theLossOfAnyNameInterrupts() {
    assertThatThrownBy(shop::loseAndSleep)
        .isInstanceOf(InterruptedException.class)
        .satisfies(
            e ->
                assertThat(e.getSuppressed())
                    .singleElement()
                    .isInstanceOf(LeaseLostException.class));
  }

  @Test
  void aNameThatAJdkViewHoldsIsEnteredAndLeftHeld() {
    Lock view = APP.getBean(Locks.class).lock("k:b").asJdkLock();
    view.lock();
    try {
      assertThat(shop.of(List.of("a", "b"))).hasSize(2);
      assertThat(FLEET.held()).containsOnlyKeys("k:b");
    } finally {
      view.unlock();
    }
  }
}
