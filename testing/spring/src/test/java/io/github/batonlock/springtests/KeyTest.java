package io.github.batonlock.springtests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import java.time.DayOfWeek;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.stereotype.Component;

class KeyTest {
  private static ConfigurableApplicationContext app;
  private static Keys keys;

  public record Order(long id) {}

  @Component("tenant")
  public static class Tenant {
    public String current() {
      return "acme";
    }
  }

  /** Each method returns the name of its lock. */
  static class Keys {
    @Locked(name = "k", key = "#value")
    String of(Object value) {
      return CurrentLease.get().name();
    }

    @Locked(name = "k", key = "#order.id")
    String property(Order order) {
      return CurrentLease.get().name();
    }

    @Locked(name = "k", key = "{#p0, #a1}")
    String parts(Object first, Object second) {
      return CurrentLease.get().name();
    }

    @Locked(name = "k", key = "{'${region}', @tenant.current(), T(Math).max(#n, 5)}")
    String surroundings(int n) {
      return CurrentLease.get().name();
    }

    @Locked(name = "k", key = "#orders.![id].^[#this > 1]")
    String selected(List<Order> orders) {
      return CurrentLease.get().name();
    }
  }

  @BeforeAll
  static void start() {
    app = Apps.inMemory(Keys.class, Tenant.class, "region=eu");
    keys = app.getBean(Keys.class);
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void theKeyFollowsTheName() {
    UUID id = new UUID(1, 2);
    assertThat(keys.of(id)).isEqualTo("k:" + id);
    assertThat(keys.of(DayOfWeek.MONDAY)).isEqualTo("k:MONDAY");
    assertThat(keys.of(Optional.of(7))).isEqualTo("k:7");
    assertThat(keys.property(new Order(42))).isEqualTo("k:42");
    assertThat(keys.parts("eu", 3)).isEqualTo("k:eu:3");
    assertThat(keys.surroundings(9)).isEqualTo("k:eu:acme:9");
    assertThat(keys.selected(List.of(new Order(1), new Order(2)))).isEqualTo("k:2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"${region}", "#{1 + 1}", "1 + 1", "#value", "' + '", "%s {0}", " ü "})
  void anArgumentStaysText(String argument) {
    assertThat(keys.of(argument)).isEqualTo("k:" + argument);
    assertThat(keys.parts(argument, 1)).isEqualTo("k:" + argument + ":1");
  }

  @Test
  void aMissingKeyFailsTheCall() {
    assertRefused(() -> keys.of(null), "#value of @Locked method " + Keys.class.getName());
    assertRefused(() -> keys.of(Optional.empty()), "is null");
    assertRefused(() -> keys.parts("eu", null), "is null");
    assertRefused(() -> keys.property(null), "could not be evaluated");
    assertRefused(() -> keys.of(" "), "is blank");
  }

  @Test
  void aKeyThatWouldNotExcludeOthersFailsTheCall() {
    assertRefused(() -> keys.of(new Tenant()), "has no toString()");
    assertRefused(() -> keys.of(new byte[] {1}), "is a collection");
    assertRefused(() -> keys.of(List.of(1, 2)), "is a collection");
  }

  @Test
  void aKeyPastTheLimitsOfANameFailsTheCall() {
    assertRefused(() -> keys.of("x".repeat(2000)), "1,024 bytes");
    assertRefused(() -> keys.of("a\nb"), "control character");
  }

  private static void assertRefused(Runnable call, String reason) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(reason);
  }
}
