package io.github.batonlock.spring.internal.actuator;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.Activity;
import io.github.batonlock.spring.internal.advice.LockedMethods;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * Reports to Micrometer. Only the names that annotations declare become tags. A lock's full name
 * may contain any key, which would make the number of tags unbounded.
 */
public final class LockMetrics implements LockListener, Activity.Watcher {
  private final MeterRegistry registry;
  private final LockedMethods methods;
  private final AtomicLong held = new AtomicLong();

  /**
   * One for each {@code Locks} that has this listener. Weak, as one does not say when it closes.
   */
  private final List<WeakReference<Activity>> watched = new CopyOnWriteArrayList<>();

  public LockMetrics(MeterRegistry registry, LockedMethods methods, IntSupplier turnWaiters) {
    this.registry = registry;
    this.methods = methods;
    // Micrometer holds a supplier strongly. Given an object and a function, it would not.
    Gauge.builder("baton.held", held::get).description("Leases held now").register(registry);
    Gauge.builder("baton.waiting", () -> waiters() + turnWaiters.getAsInt())
        .description("Calls that are waiting for a lock now")
        .register(registry);
    TimeGauge.builder("baton.held.oldest", this::oldestHoldNanos, NANOSECONDS)
        .description("Age of the oldest lease held now")
        .register(registry);
  }

  @Override
  public void watch(Activity activity) {
    watched.removeIf(reference -> reference.refersTo(null));
    watched.add(new WeakReference<>(activity));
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

  private int waiters() {
    return activities().mapToInt(Activity::waiters).sum();
  }

  private long oldestHoldNanos() {
    return activities().mapToLong(activity -> activity.oldestHold().toNanos()).max().orElse(0);
  }

  private Stream<Activity> activities() {
    return watched.stream().map(WeakReference::get).filter(Objects::nonNull);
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
