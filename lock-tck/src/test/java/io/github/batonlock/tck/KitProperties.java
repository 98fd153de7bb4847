package io.github.batonlock.tck;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import io.github.batonlock.tck.internal.model.Rule;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineExecutionResults;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Runs some of the properties of a subclass of the kit, through jqwik's engine. */
final class KitProperties {
  private KitProperties() {}

  /** Returns the results by rule id. An empty database means that jqwik remembers no seeds. */
  static Map<String, TestExecutionResult> run(
      Class<? extends LockProviderTck> kit, String database, Rule... rules) {
    return execute(kit, database, rules).testEvents().finished().stream()
        .collect(
            Collectors.toMap(
                event -> event.getTestDescriptor().getDisplayName().replaceFirst("[ _].*", ""),
                event -> event.getRequiredPayload(TestExecutionResult.class)));
  }

  static EngineExecutionResults execute(
      Class<? extends LockProviderTck> kit, String database, Rule... rules) {
    return EngineTestKit.engine("jqwik")
        .configurationParameter("jqwik.database", database)
        .configurationParameter("jqwik.reporting.usejunitplatform", "true")
        .selectors(
            Arrays.stream(rules)
                .map(rule -> selectMethod(kit, property(kit, rule)))
                .toArray(DiscoverySelector[]::new))
        .execute();
  }

  static Method property(Class<?> kit, Rule rule) {
    return Arrays.stream(kit.getMethods())
        .filter(method -> method.getName().startsWith(rule + "_"))
        .findFirst()
        .orElseThrow();
  }
}
