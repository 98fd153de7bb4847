package io.github.batonlock.tck.internal.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProviderUnderTestTest {
  @Test
  void aFlagWhoseNameSoundsSecretHidesNoAnswer() {
    String url = "jdbc:mysql://db/shop?allowPublicKeyRetrieval=true&password=true-story";
    var provider = new ProviderUnderTest(url, null, Duration.ZERO, Duration.ofSeconds(1));

    assertThat(provider.redact("release -> true, true-story")).isEqualTo("release -> true, ***");
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory:", "memory://", " MEMORY: / "})
  void aMemoryUrlWithNoNameGetsOneSoThatItsStoresShareLocks(String url) {
    var provider = new ProviderUnderTest(url, null, Duration.ZERO, Duration.ofSeconds(1));

    assertThat(provider.url).isEqualTo("memory:baton-tck");
  }
}
