package io.github.batonlock.spi;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoreConfigTest {
  @Test
  void aUrlIsStrippedAndOnlyItsSchemeIsLowered() {
    assertThat(StoreConfig.of(" REDIS+Cluster://:Pw@Host/\n").url())
        .contains("redis+cluster://:Pw@Host/");
    assertThat(StoreConfig.defaults().url()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://cache:6379/2                    | redis://cache:6379/2
          redis://[::1]:7000                      | redis://[::1]:7000
          redis+sentinel://redis_1,h2:26379/main  | redis+sentinel://redis_1,h2:26379/main
          memory:orders                           | memory:orders
          localhost:6379                          | localhost:6379
          redis://:secret@cache:6379              | redis://:***@cache:6379
          redis://app:secret@cache                | redis://app:***@cache
          redis://secret@cache                    | redis://***@cache
          rediss://cache?trustStorePassword=x     | rediss://cache?***
          jdbc:h2:tcp://db/locks;PASSWORD=secret  | jdbc:h2:tcp://db/locks;***
          cache:6379,password=secret              | ***
          """)
  void theHarmlessPartsAreShown(String url, String shown) {
    assertThat(StoreConfig.of(url)).hasToString(shown);
  }

  /**
   * The password is made of Q, Z, 9 and punctuation; the rest of each URL has none of the three.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://:%s@cache:6380/0",
        "redis://app:%s@cache",
        "redis://app:%s@h1,h2/main?timeout=2s",
        "redis://cache?sentinelPassword=%s",
        "redis://app:pw@cache?trustStorePassword=%s&timeout=2s",
        "jdbc:h2:tcp://db/locks;PASSWORD=%s",
        "redis://cache:6380,password=%s",
        "redis:/app:%s@cache",
        "app:%s@cache:6380",
        "\"redis://:%s@cache\""
      })
  void noPartOfANastyPasswordIsShown(String template) {
    List<String> parts =
        List.of("Q", "Z", "99", "@", ":", "/", "#", "?", "&", ";", "=", ",", "%", " ", "\n", "://");
    Random random = new Random(1);
    for (int i = 0; i < 3000; i++) {
      String password =
          random.ints(1 + i % 7, 0, parts.size()).mapToObj(parts::get).collect(joining());
      String url = template.formatted(password);

      assertThat(StoreConfig.of(url).toString()).as(url).doesNotContainPattern("[QZqz9]");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "a,", "a:1", "@", "[", "/"})
  void theLongestUrlIsShownWithoutOverflowAndALongerOneRefused(String part) {
    String longest = ("redis://" + part.repeat(8192)).substring(0, 8192);

    assertThat(StoreConfig.of(longest).toString()).startsWith("redis://");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> StoreConfig.of(longest + "a"))
        .withMessage("A lock URL is at most 8192 characters.");
  }
}
