package io.github.batonlock.springtests;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.annotation.Bean;

/** Gives an application an observation registry, and records what its handler is told. */
class Traces implements ObservationHandler<Observation.Context> {
  /** {@code start}, {@code error}, {@code stop}, or an event's name. */
  final List<String> steps = new CopyOnWriteArrayList<>();

  final List<Observation.Context> stopped = new CopyOnWriteArrayList<>();
  final AtomicInteger openScopes = new AtomicInteger();
  volatile long lastEventMillis;

  /** The handler throws at this step, or at {@code supports}, {@code open} or {@code close}. */
  volatile String failingStep = "";

  @Bean
  ObservationRegistry observations() {
    ObservationRegistry registry = ObservationRegistry.create();
    registry.observationConfig().observationHandler(this);
    return registry;
  }

  void reset() {
    steps.clear();
    stopped.clear();
    failingStep = "";
  }

  @Override
  public boolean supportsContext(Observation.Context context) {
    failAt("supports");
    return context.getLowCardinalityKeyValue("lock") != null;
  }

  @Override
  public void onStart(Observation.Context context) {
    record("start");
  }

  @Override
  public void onEvent(Observation.Event event, Observation.Context context) {
    lastEventMillis = event.getWallTime();
    record(event.getName());
  }

  @Override
  public void onScopeOpened(Observation.Context context) {
    openScopes.incrementAndGet();
    failAt("open");
  }

  @Override
  public void onScopeClosed(Observation.Context context) {
    openScopes.decrementAndGet();
    failAt("close");
  }

  @Override
  public void onError(Observation.Context context) {
    record("error");
  }

  @Override
  public void onStop(Observation.Context context) {
    record("stop");
    stopped.add(context);
  }

  private void record(String step) {
    steps.add(step);
    failAt(step);
  }

  private void failAt(String step) {
    if (step.equals(failingStep)) {
      throw new NoClassDefFoundError("A broken handler");
    }
  }
}
