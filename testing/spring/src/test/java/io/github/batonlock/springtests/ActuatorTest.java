package io.github.batonlock.springtests;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class ActuatorTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @AutoClose
  private static final ConfigurableApplicationContext APP =
      Apps.full(
          Jobs.class,
          "spring.data.redis.url=" + REDIS.url(),
          "spring.jmx.enabled=true",
          "management.endpoints.jmx.exposure.include=health");

  private final Jobs jobs = APP.getBean(Jobs.class);
  private final Probe probe = new Probe(APP.getBean(Locks.class));
  private final MeterRegistry meters = APP.getBean(MeterRegistry.class);

  static class Jobs {
    @Locked(name = "shop:order", key = "#id", skipIfBusy = true)
    void order(String id, Runnable work) {
      work.run();
    }

    @Locked(name = "fragile", lease = "2s")
    void fragile(Runnable work) {
      work.run();
    }

    @Locked(name = "nightly", skipIfBusy = true)
    void nightly() {}
  }

  @Test
  void waitsHoldsAndBusyCallsAreCountedByDeclaredNameAndNeverByKey() {
    jobs.order("a:1", () -> await().until(() -> held() == 1));
    jobs.order("b:2", () -> {});
    try (Lease rival = probe.take("shop:order:c")) {
      jobs.order("c", () -> {});
    }
    probe.take("user:42").close();
    assertThat(Boot.health(APP)).isEqualTo("UP");

    String[] order = {"lock", "shop:order"};
    assertThat(meters.get("baton.wait").tags(order).tag("outcome", "acquired").timer().count())
        .isEqualTo(3);
    assertThat(meters.get("baton.wait").tags(order).tag("outcome", "busy").timer().count()).isOne();
    assertThat(meters.get("baton.hold").tags(order).timer().count()).isEqualTo(3);
    assertThat(meters.get("baton.busy").tags(order).counter().count()).isOne();
    assertThat(meters.get("baton.hold").tag("lock", "other").timer().count()).isOne();
    assertThat(meters.get("baton.locked").tags(order).tag("outcome", "ran").timer().count())
        .isEqualTo(2);
    assertThat(meters.get("baton.locked").tags(order).tag("outcome", "skipped").timer().count())
        .isOne();
    assertThat(meters.get("baton.locked.acquired").tags(order).counter().count()).isEqualTo(2);
    assertThat(held()).isZero();
    assertThat(meters.getMeters())
        .filteredOn(meter -> meter.getId().getName().startsWith("baton."))
        .extracting(meter -> meter.getId().getTag("lock"))
        .isSubsetOf(null, "shop:order", "fragile", "nightly", "other");
  }

  @Test
  void aLossIsCountedWithItsReason() {
    assertThatThrownBy(() -> jobs.fragile(() -> probe.lose(CurrentLease.get())))
        .isInstanceOf(LeaseLostException.class);

    await()
        .untilAsserted(
            () ->
                assertThat(
                        meters
                            .find("baton.lost")
                            .tags("lock", "fragile", "reason", "gone")
                            .counters())
                    .singleElement()
                    .matches(lost -> lost.count() == 1));
    assertThat(held()).isZero();
  }

  @Test
  void aRedisThatRefusesWritesIsDownAndIsNotTakenForBusy() {
    REDIS.call("CONFIG", "SET", "maxmemory", "1");
    try {
      assertThatThrownBy(jobs::nightly).isInstanceOf(LockStoreException.class);
      assertThat(meters.get("baton.store.failures").tag("lock", "nightly").counter().count())
          .isPositive();
      assertThat(Boot.health(APP)).isEqualTo("DOWN");
    } finally {
      REDIS.call("CONFIG", "SET", "maxmemory", "0");
    }
    assertThat(Boot.health(APP)).isEqualTo("UP");
  }

  @Test
  void anotherNodesProbeDoesNotMakeThisOneUnhealthy() {
    try (Lease other = probe.take("baton-health")) {
      assertThat(Boot.health(APP)).isEqualTo("UP");
    }
  }

  @Test
  void theHealthIndicatorCanBeTurnedOff() {
    try (var on = Apps.inMemory();
        var off = Apps.inMemory("management.health.baton.enabled=false")) {
      assertThat(on.containsBean("batonHealthIndicator")).isTrue();
      assertThat(off.containsBean("batonHealthIndicator")).isFalse();
    }
  }

  private double held() {
    return meters.get("baton.held").gauge().value();
  }
}
