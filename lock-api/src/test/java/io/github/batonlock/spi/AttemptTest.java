package io.github.batonlock.spi;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.junit.jupiter.api.Test;

class AttemptTest {
  @Test
  void onlyAGrantHasAToken() {
    assertThat(Attempt.granted(7).fencingToken()).isEqualTo(7);
    assertThatIllegalStateException()
        .isThrownBy(Attempt.busy(ofSeconds(1))::fencingToken)
        .withMessageContaining("isGranted()");
  }
}
