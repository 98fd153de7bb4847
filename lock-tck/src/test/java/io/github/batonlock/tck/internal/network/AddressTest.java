package io.github.batonlock.tck.internal.network;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "redis://cache:6380|redis://proxy:1",
        "rediss://app:p%40ss@redis_1:6380/2?prefix=a:1|rediss://app:p%40ss@proxy:1/2?prefix=a:1",
        "redis://:pass:80@[::1]:6380/|redis://:pass:80@proxy:1/",
        "jdbc:h2:tcp://db:9092/mem:locks;USER=a@b|jdbc:h2:tcp://proxy:1/mem:locks;USER=a@b",
        "jdbc:sqlserver://db:1433;database=locks|jdbc:sqlserver://proxy:1;database=locks"
      })
  void onlyTheHostAndPortAreReplaced(String url, String proxied) {
    assertThat(Address.in(url).orElseThrow().urlWith("proxy", 1)).isEqualTo(proxied);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "memory:a",
        "memory:a:1",
        "redis://cache",
        "redis://:1234@cache",
        "redis+cluster://a:1,b:2",
        "redis://a:99999"
      })
  void aUrlWithoutOneHostAndPortHasNoAddress(String url) {
    assertThat(Address.in(url)).isEmpty();
  }
}
