package io.github.batonlock.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "500ms, 500",
    "' 2 S ', 2000",
    "'2\ts', 2000",
    "1.5min, 90000",
    "1h 30m, 5400000",
    "2 days, 172800000",
    "pt5s, 5000",
    "0.5ms, 1"
  })
  void aDurationIsReadAsPeopleTypeIt(String typed, long millis) {
    assertThat(Durations.parse(typed)).contains(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "60", "s", "-5s", "PT-5S", "5 weeks", "1,5s", "5s and more", "1h30"})
  void anythingElseIsRefused(String typed) {
    assertThat(Durations.parse(typed)).isEmpty();
  }
}
