package io.github.batonlock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.time.Duration;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest extends SimulatedTest {
  static Stream<String> goodNames() {
    return Stream.of("x", " Job ", "{}*", "n".repeat(1024), "é".repeat(512), "🔒".repeat(256));
  }

  @ParameterizedTest
  @MethodSource("goodNames")
  void aNameReachesTheStoreExactlyAsGiven(String name) {
    assertThat(take(locks.lock(name)).name()).isEqualTo(name);
    assertThat(client.requests.get(0).name).isEqualTo(name);
  }

  static Stream<Arguments> badNames() {
    return Stream.of(
        arguments("", "blank"),
        arguments(" \u2003", "blank"),
        arguments("n".repeat(1025), "1,024 bytes"),
        arguments("é".repeat(512) + "n", "1,024 bytes"),
        arguments("a\nb", "control character, U+000A, at index 1"),
        arguments("a\0", "U+0000"),
        arguments("a\u0085", "U+0085"),
        arguments("a\ud83d", "lone surrogate"),
        arguments("\udd12a", "lone surrogate"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("badNames")
  void aBadNameIsRefusedWithTheCause(String name, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> locks.lock(name))
        .withMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource({"PT0.05S, PT0.05S", "PT0.050000001S, PT0.051S", "PT1.5S, PT1.5S", "P365D, P365D"})
  void aLeaseIsAskedForExactlyRoundedUpToMilliseconds(Duration given, Duration asked) {
    assertThat(take(lock.withLease(given)).isValid()).isTrue();
    assertThat(client.requests.get(0).lease).isEqualTo(asked);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT0S", "PT-1S", "PT0.049999999S", "P365DT0.001S", "PT2562047788015215H"})
  void aLeaseOrMaximumOutOfRangeIsRefused(Duration time) {
    assertRefused(() -> lock.withLease(time), "lease must be from 50 ms to 365 days");
    assertRefused(() -> Locks.builder().lease(time), "lease must be from 50 ms to 365 days");
    assertRefused(() -> lock.holdAtMost(time), "holdAtMost must be from 50 ms to 365 days");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT-0.001S", "P366D"})
  void aMinimumOutOfRangeIsRefused(Duration time) {
    assertRefused(() -> lock.holdAtLeast(time), "holdAtLeast must be from 0 ms to 365 days");
  }

  @Test
  void aLabelOutOfRangeIsRefused() {
    assertRefused(() -> Locks.builder().label(" "), "1 to 64 characters");
    assertRefused(() -> Locks.builder().label("x".repeat(65)), "1 to 64 characters");
  }

  @Test
  void aNullIsRefusedBeforeAnyRequest() {
    assertThatNullPointerException().isThrownBy(() -> locks.lock(null));
    assertThatNullPointerException().isThrownBy(() -> lock.tryAcquire(null));
    assertThatNullPointerException().isThrownBy(() -> lock.runIfFree(null));
    assertThat(client.requests).isEmpty();
  }

  private static void assertRefused(ThrowingCallable call, String cause) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(cause);
  }
}
