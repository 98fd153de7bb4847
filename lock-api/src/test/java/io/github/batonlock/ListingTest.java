package io.github.batonlock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.spi.Abilities;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Listing through a store that wraps another, or that cannot list. */
class ListingTest {
  private final LockStore wrapped = new Listed();

  @Test
  void aWrapperWithAPrefixListsOnlyItsOwnNamesAsItsCallersKnowThem() {
    try (Locks locks = forwarding(name -> "eu:" + name)) {
      assertThat(locks.held("", 9)).map(LockStatus::name).containsExactly("job", "report");
      assertThat(locks.held("re", 9)).map(LockStatus::name).containsExactly("report");
      assertThat(locks.lock("job").status())
          .hasToString("Lock 'job' is held by [holder of eu:job (no expiry)], with 2 queued");
    }
  }

  @Test
  void aWrapperThatChangesNamesInAnotherWayHasStatusesButNoList() {
    List<UnaryOperator<String>> changes =
        List.of(name -> "{" + name + "}", name -> "eu:" + name.replace("o", "%6F"));
    for (UnaryOperator<String> storedName : changes) {
      try (Locks locks = forwarding(storedName)) {
        assertThat(locks.lock("job").status().name()).isEqualTo("job");
        assertThatThrownBy(() -> locks.held("", 9))
            .isInstanceOf(UnsupportedOperationException.class)
            .hasMessageContaining("more to a name than add a prefix");
      }
    }
  }

  @Test
  void aWrapperThatHandsOutTheInnerListingCannotList() {
    assertCannotList(
        open(
            new TrivialStore() {
              @Override
              public <T> Optional<T> ability(Class<T> type) {
                return wrapped.ability(type);
              }
            }));
  }

  @Test
  void aStoreWithoutTheAbilityCannotList() {
    assertCannotList(open(new TrivialStore()));
  }

  private static void assertCannotList(Locks locks) {
    try (locks) {
      for (Runnable call : List.<Runnable>of(() -> locks.held("", 1), locks.lock("job")::status)) {
        assertThatThrownBy(call::run)
            .isInstanceOf(UnsupportedOperationException.class)
            .hasMessageContaining("Listing");
      }
    }
  }

  private Locks forwarding(UnaryOperator<String> storedName) {
    return open(
        new TrivialStore() {
          @Override
          public <T> Optional<T> ability(Class<T> type) {
            return Abilities.forward(this, wrapped, type, storedName);
          }
        });
  }

  private static Locks open(LockStore store) {
    return Locks.builder().store(store).build();
  }

  private static final class Listed extends TrivialStore implements Listing {
    @Override
    public LockStatus status(String name) {
      return LockStatus.of(name, List.of(Holder.of("holder of " + name, null)), 2);
    }

    @Override
    public List<LockStatus> held(String prefix, int limit) {
      return Stream.of("eu:report", "us:job", "eu:job")
          .filter(name -> name.startsWith(prefix))
          .map(this::status)
          .toList();
    }

    @Override
    public <T> Optional<T> ability(Class<T> type) {
      return Optional.of(this).filter(type::isInstance).map(type::cast);
    }
  }
}
