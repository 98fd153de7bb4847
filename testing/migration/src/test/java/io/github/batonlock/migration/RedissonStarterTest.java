package io.github.batonlock.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.spring.Locked;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.spring.data.connection.RedissonConnectionFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Both starters in one application. */
class RedissonStarterTest extends RedisFixture {
  @EnableAutoConfiguration
  static class Shop {}

  static class Stock {
    @Locked(name = "stock", skipIfBusy = true)
    public boolean recount(Runnable work) {
      work.run();
      return true;
    }
  }

  @Test
  void withoutAUrlTheStartUpFailsAndSaysWhatToSet() {
    assertThatThrownBy(this::start)
        .rootCause()
        .hasMessageContainingAll("RedissonConnectionFactory", "Set baton.url.");
  }

  @Test
  void withAUrlBothLockAndTheApplicationKeepsRedissonsFactory() {
    var application =
        start("--baton.url=redis://${spring.data.redis.host}:${spring.data.redis.port}");
    Stock stock = application.getBean(Stock.class);
    RLock oldLock = application.getBean(RedissonClient.class).getLock("stock");
    Runnable bothAreHeld =
        () -> assertThat(redis.number("EXISTS", "stock", "lock:stock")).isEqualTo(2);

    oldLock.lock();
    assertThat(stock.recount(bothAreHeld)).isTrue();
    redis.call("SET", "lock:stock", "another-node");
    assertThat(stock.recount(bothAreHeld)).isFalse();

    assertThat(application.getBean(RedisConnectionFactory.class))
        .isInstanceOf(RedissonConnectionFactory.class);
  }

  private ConfigurableApplicationContext start(String... settings) {
    Stream<String> address =
        Stream.of(
            "--spring.data.redis.host=" + redis.host(), "--spring.data.redis.port=" + redis.port());
    return closing(
        new SpringApplication(Shop.class, Stock.class)
            .run(Stream.concat(address, Stream.of(settings)).toArray(String[]::new)));
  }
}
