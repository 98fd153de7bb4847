package io.github.batonlock.tck;

import io.github.batonlock.tck.internal.rules.RuleChecks;
import io.github.batonlock.tck.internal.runner.ProviderUnderTest;
import io.github.batonlock.tck.internal.runner.RuleScheduler;
import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterContainerHook;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.BeforeProperty;
import net.jqwik.api.lifecycle.BeforeTry;
import net.jqwik.api.lifecycle.ContainerLifecycleContext;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;
import org.opentest4j.TestAbortedException;

/**
 * The kit's part in jqwik's lifecycle. It shares a scheduler among a subclass's properties, stops
 * it after the last, and reports rules that do not apply.
 */
final class KitHook implements AroundPropertyHook, AfterContainerHook {
  private static final List<Class<? extends Annotation>> BETWEEN_PROPERTIES =
      List.of(BeforeProperty.class, AfterProperty.class, BeforeTry.class, AfterTry.class);

  /** By subclass and URL. Static, because jqwik makes a new instance for each property. */
  private static final Map<Class<?>, Map<String, RuleScheduler>> SCHEDULERS =
      new ConcurrentHashMap<>();

  /** By subclass, the instance of the latest property. An earlier one may have been torn down. */
  private static final Map<Class<?>, LockProviderTck> LATEST = new ConcurrentHashMap<>();

  /** The scheduler that the subclass's properties share until its last one has run. */
  static RuleScheduler scheduler(LockProviderTck kit) {
    Class<?> subclass = kit.getClass();
    LATEST.put(subclass, kit);
    ProviderUnderTest provider =
        new ProviderUnderTest(
            kit.url(),
            kit.providerName(),
            kit.expirySlack(),
            kit.callTimeout(),
            overridesOpen(subclass) ? url -> LATEST.getOrDefault(subclass, kit).open(url) : null);
    return SCHEDULERS
        .computeIfAbsent(subclass, key -> new ConcurrentHashMap<>())
        .computeIfAbsent(provider.url, key -> new RuleScheduler(provider, RuleChecks::check));
  }

  /** Whether the subclass runs code of its own between properties, which may reset the store. */
  static boolean actsBetweenProperties(Class<?> subclass) {
    return AutoCloseable.class.isAssignableFrom(subclass)
        || belowTheKit(subclass).anyMatch(KitHook::declaresLifecycle);
  }

  private static boolean overridesOpen(Class<?> subclass) {
    return belowTheKit(subclass)
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .anyMatch(
            method ->
                method.getName().equals("open")
                    && List.of(method.getParameterTypes()).equals(List.of(String.class)));
  }

  private static Stream<Class<?>> belowTheKit(Class<?> subclass) {
    return Stream.iterate(subclass, type -> type != LockProviderTck.class, Class::getSuperclass);
  }

  private static boolean declaresLifecycle(Class<?> type) {
    return type.getDeclaredAnnotationsByType(AddLifecycleHook.class).length > 0
        || Arrays.stream(type.getDeclaredMethods())
            .anyMatch(method -> BETWEEN_PROPERTIES.stream().anyMatch(method::isAnnotationPresent));
  }

  /**
   * Reports a rule that does not apply as aborted. The property cannot do that itself: jqwik would
   * count its exception as a failure.
   */
  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    PropertyExecutionResult result = property.execute();
    String reason =
        context.testInstance() instanceof LockProviderTck kit ? kit.notApplicable() : null;
    return reason == null
        ? result
        : result.mapTo(PropertyExecutionResult.Status.ABORTED, new TestAbortedException(reason));
  }

  @Override
  public void afterContainer(ContainerLifecycleContext context) {
    context
        .optionalContainerClass()
        .map(SCHEDULERS::remove)
        .ifPresent(byUrl -> byUrl.values().forEach(RuleScheduler::close));
    context.optionalContainerClass().ifPresent(LATEST::remove);
  }

  /**
   * Ends the background work before the subclass's own after-container method, which may stop the
   * server.
   */
  @Override
  public int afterContainerProximity() {
    return 10;
  }
}
