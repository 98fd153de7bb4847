package io.github.batonlock.tck.internal.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProviderUnderTestTest {
  @Test
  void aFlagWhoseNameSoundsSecretHidesNoAnswer() {
    String url = "jdbc:mysql://db/shop?allowPublicKeyRetrieval=true&password=true-story";
    var provider = new ProviderUnderTest(url, null, Duration.ZERO, Duration.ofSeconds(1));

    assertThat(provider.redact("release -> true, true-story")).isEqualTo("release -> true, ***");
  }
}
