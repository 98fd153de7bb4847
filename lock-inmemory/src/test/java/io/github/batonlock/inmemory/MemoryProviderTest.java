package io.github.batonlock.inmemory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.spi.StoreConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryProviderTest {
  @ParameterizedTest
  @ValueSource(strings = {"memory:", " MEMORY: ", "memory://", "memory:/", "Memory:///"})
  void aStoreWithoutANameIsPrivate(String url) {
    assertThat(shareLocks(url, url)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory:shop", " MEMORY:Shop ", "memory://shop/", "memory: shop"})
  void storesOfOneNameShareTheirLocksHoweverItIsTyped(String url) {
    assertThat(shareLocks("memory:shop", url)).isTrue();
  }

  @Test
  void storesOfDifferentNamesShareNothing() {
    assertThat(shareLocks("memory:shop", "memory:bank")).isFalse();
    try (Locks one = Locks.open("memory:a");
        Locks other = Locks.open("memory:a:b");
        Lease lease = one.lock("b:c").tryAcquire().orElseThrow()) {
      assertThat(other.lock("c").holder()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"memory:?password=secret", "memory://:secret@host", "memory:a\nsecret", "secret:"})
  void optionsAndCredentialsAreRefusedAndNotShown(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new MemoryProvider().open(StoreConfig.of(url)))
        .withMessageContaining("memory: or memory:NAME")
        .withMessageNotContaining("secret");
  }

  @Test
  void onlyTheDefaultUrlWarnsThatItGuardsOneJvm() {
    List<String> warnings = new ArrayList<>();
    Logger log = Logger.getLogger("io.github.batonlock");
    log.setFilter(entry -> !warnings.add(entry.getLevel() + " " + entry.getMessage()));
    try {
      Locks.open("memory:").close();
      assertThat(warnings).isEmpty();

      new MemoryProvider().open(StoreConfig.defaults()).close();
      assertThat(warnings).singleElement().asString().contains("WARNING", "this JVM alone");
    } finally {
      log.setFilter(null);
    }
  }

  private static boolean shareLocks(String oneUrl, String otherUrl) {
    try (Locks one = Locks.open(oneUrl);
        Locks other = Locks.open(otherUrl);
        Lease lease = one.lock("job").tryAcquire().orElseThrow()) {
      return !other.lock("job").runIfFree(second -> {});
    }
  }
}
