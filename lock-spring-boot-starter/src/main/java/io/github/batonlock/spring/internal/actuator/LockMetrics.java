package io.github.batonlock.spring.internal.actuator;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.spring.internal.advice.LockedMethods;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Reports to Micrometer. Only the names that annotations declare become tags. A lock's full name
 * may contain any key, which would make the number of tags unbounded.
 */
public final class LockMetrics implements LockListener {
  private final MeterRegistry registry;
  private final LockedMethods methods;
  private final AtomicLong held = new AtomicLong();

  public LockMetrics(MeterRegistry registry, LockedMethods methods) {
    this.registry = registry;
    this.methods = methods;
    Gauge.builder("baton.held", held::get).description("Leases held now").register(registry);
  }

  @Override
  public void onAcquired(String name, Duration waited) {
    record(
        name,
        tags -> {
          held.incrementAndGet();
          registry.timer("baton.wait", tags.and("outcome", "acquired")).record(waited);
        });
  }

  @Override
  public void onBusy(String name, Duration waited) {
    record(
        name,
        tags -> {
          registry.counter("baton.busy", tags).increment();
          registry.timer("baton.wait", tags.and("outcome", "busy")).record(waited);
        });
  }

  @Override
  public void onReleased(String name, Duration time) {
    record(name, tags -> ended(tags, time));
  }

  @Override
  public void onLost(String name, Duration time, LeaseLostException loss) {
    String reason = loss.reason().name().toLowerCase(Locale.ROOT);
    record(
        name,
        tags -> {
          ended(tags, time);
          registry.counter("baton.lost", tags.and("reason", reason)).increment();
        });
  }

  @Override
  public void onStoreFailure(String name, LockStoreException failure) {
    record(name, tags -> registry.counter("baton.store.failures", tags).increment());
  }

  private void ended(Tags tags, Duration time) {
    held.decrementAndGet();
    registry.timer("baton.hold", tags).record(time);
  }

  private void record(String name, Consumer<Tags> meters) {
    if (!name.equals(LockHealth.PROBE)) {
      meters.accept(
          Tags.of("lock", Objects.requireNonNullElse(methods.declaredName(name), "other")));
    }
  }
}
