package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Accounts.Kind.MONO;
import static io.github.batonlock.springtests.Outcomes.resultOf;
import static io.github.batonlock.testing.Eventually.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Lease;
import io.github.batonlock.LockListener;
import io.github.batonlock.Locks;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.springtests.Accounts.Use;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import reactor.core.publisher.Mono;

/** The gauges of an application that has two {@code Locks} beans of its own. */
class GaugesTest {
  @AutoClose
  private static final ConfigurableApplicationContext APP =
      Apps.bare(TwoLocks.class, Accounts.Monos.class, "permits=2");

  private final MeterRegistry meters = APP.getBean(MeterRegistry.class);
  private final FakeFleet fleet = APP.getBean(FakeFleet.class);
  private final Locks first = APP.getBean("first", Locks.class);
  private final Locks second = APP.getBean("second", Locks.class);

  static class TwoLocks {
    @Bean
    MeterRegistry meters() {
      return new SimpleMeterRegistry();
    }

    @Bean
    FakeFleet fleet() {
      return new FakeFleet();
    }

    @Bean
    @Primary
    Locks first(FakeFleet fleet, List<LockListener> listeners) {
      Locks.Builder builder = Locks.builder();
      listeners.forEach(builder::listener);
      return fleet.node(builder);
    }

    @Bean
    Locks second(FakeFleet fleet, List<LockListener> listeners) {
      return first(fleet, listeners);
    }
  }

  @Test
  void theWaitersOfBothAreAddedUp() {
    try (Lease rival = fleet.hold("job")) {
      var one = first.lock("job").acquireAsync(Duration.ofHours(1));
      var other = second.lock("job").acquireAsync(Duration.ofHours(1));
      await().until(() -> waiting() == 2);

      one.cancel(false);
      other.cancel(false);
      await().until(() -> waiting() == 0);
    }
  }

  @Test
  void theOldestHoldIsThatOfEitherAndOutlastsAGarbageCollection() {
    assertThat(oldestSeconds()).isZero();
    Lease older = new Probe(second).take("older");
    fleet.advance(Duration.ofMinutes(2));
    Lease younger = new Probe(first).take("younger");
    fleet.advance(Duration.ofMinutes(1));

    System.gc();
    assertThat(oldestSeconds()).isGreaterThanOrEqualTo(180);
    assertThat(waiting()).isZero();
    older.close();
    assertThat(oldestSeconds()).isBetween(60.0, 179.0);
    younger.close();
    assertThat(oldestSeconds()).isZero();
  }

  @Test
  void aCallThatWaitsForItsTurnInsideAHoldIsAWaiter() {
    Pause work = new Pause();
    Supplier<Mono<?>> both = () -> Mono.when(call(work), call(Mono::empty));

    var result = call(both).toFuture();
    work.awaitBegin();
    await().until(() -> waiting() == 1);
    work.end();
    resultOf(result);
    assertThat(waiting()).isZero();
  }

  private static Mono<?> call(Supplier<Mono<?>> work) {
    return MONO.call(APP, Use.PATIENT, List.of("a"), work);
  }

  private double waiting() {
    return meters.get("baton.waiting").gauge().value();
  }

  private double oldestSeconds() {
    return meters.get("baton.held.oldest").timeGauge().value(SECONDS);
  }
}
