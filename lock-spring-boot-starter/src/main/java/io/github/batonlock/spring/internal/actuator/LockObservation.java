package io.github.batonlock.spring.internal.actuator;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.spring.internal.CallObserver;
import io.github.batonlock.spring.internal.LockSet;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The Micrometer observation around one locked call. It catches whatever a handler throws. */
public final class LockObservation implements CallObserver.Observed {
  private static final System.Logger LOG = System.getLogger("io.github.batonlock");

  private final ObservationRegistry registry;
  private final Observation observation;
  private final LockSet locks;
  private volatile boolean acquired;
  private volatile boolean busy;
  private volatile boolean cancelled;

  private LockObservation(ObservationRegistry registry, Observation observation, LockSet locks) {
    this.registry = registry;
    this.observation = observation;
    this.locks = locks;
  }

  public static CallObserver observer(ObservationRegistry registry) {
    return (declaredName, locks, parent) -> {
      try {
        return start(registry, declaredName, locks, parent);
      } catch (Throwable e) {
        warn(e); // From a predicate, or a handler's supportsContext.
        return NONE;
      }
    };
  }

  private static CallObserver.Observed start(
      ObservationRegistry registry, String declaredName, LockSet locks, @Nullable Object parent) {
    if (registry.isNoop()) {
      return NONE;
    }
    // The context is complete before predicates see it, so that they can choose by lock or parent.
    Observation.Context context = new Observation.Context();
    context.setContextualName("locked " + declaredName);
    context.addLowCardinalityKeyValue(KeyValue.of("lock", declaredName));
    context.addHighCardinalityKeyValue(KeyValue.of("baton.name", locks.names()));
    if (parent instanceof Observation around) {
      context.setParentObservation(around);
    }
    Observation observation = Observation.createNotStarted("baton.locked", () -> context, registry);
    if (observation.isNoop()) {
      return NONE;
    }
    guard(observation::start);
    return new LockObservation(registry, observation, locks);
  }

  @Override
  public void acquired() {
    acquired = true;
    // Not a constant, because an event has the time at which it was made.
    guard(() -> observation.event(Observation.Event.of("acquired")));
  }

  @Override
  public void busy() {
    busy = true;
  }

  @Override
  public void cancelled() {
    cancelled = true;
  }

  @Override
  public void end(@Nullable Throwable failure) {
    guard(() -> observation.lowCardinalityKeyValue("outcome", outcome(failure)));
    if (failure != null && !isCancellation(failure)) {
      guard(() -> observation.error(failure));
    }
    guard(observation::stop);
  }

  private String outcome(@Nullable Throwable failure) {
    if (busy) {
      return failure == null ? "skipped" : "busy";
    }
    if (failure == null) {
      return cancelled ? "cancelled" : "ran";
    }
    if (isOwnLoss(failure) || Arrays.stream(failure.getSuppressed()).anyMatch(this::isOwnLoss)) {
      return "lost";
    }
    return isCancellation(failure) ? "cancelled" : "failed";
  }

  /** The method may also have failed because an inner call lost another lock. */
  private boolean isOwnLoss(Throwable failure) {
    return failure instanceof LeaseLostException loss
        && locks.inOrder().stream().anyMatch(lock -> lock.name().equals(loss.name()));
  }

  /** Once it runs, the method can throw these for reasons of its own. */
  private boolean isCancellation(Throwable failure) {
    return (cancelled || !acquired)
        && (failure instanceof CancellationException || failure instanceof InterruptedException);
  }

  /**
   * Micrometer makes a scope current before it tells the handlers, and restores the last one after
   * it has told them. So a handler that throws would leave this call on the thread for good.
   */
  @Override
  public CallObserver.Scope openScope() {
    Observation.Scope before = registry.getCurrentObservationScope();
    guard(observation::openScope);
    Observation.Scope opened = registry.getCurrentObservationScope();
    return () -> {
      if (opened != null && !opened.equals(before)) {
        guard(opened::close);
        registry.setCurrentObservationScope(before);
      }
    };
  }

  @Override
  public Object observation() {
    return observation;
  }

  private static void guard(Runnable step) {
    try {
      step.run();
    } catch (Throwable e) {
      warn(e);
    }
  }

  private static void warn(Throwable failure) {
    LOG.log(Level.WARNING, "An observation handler threw; the lock is not affected.", failure);
  }
}
