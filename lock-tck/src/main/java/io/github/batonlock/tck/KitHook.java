package io.github.batonlock.tck;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import net.jqwik.api.Reporter;
import net.jqwik.api.lifecycle.AfterContainerHook;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.ContainerLifecycleContext;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;
import org.opentest4j.TestAbortedException;

/**
 * The kit's part in jqwik's lifecycle. It keeps a {@link ClassRun} for each subclass, reports rules
 * that were skipped, and prints one summary in place of jqwik's table for each property.
 */
final class KitHook implements AroundPropertyHook, AfterContainerHook {
  /** Static, because jqwik makes a new instance for each property. */
  private static final Map<Class<?>, ClassRun> RUNS = new ConcurrentHashMap<>();

  private static final Reporter SILENT =
      new Reporter() {
        @Override
        public void publishValue(String key, String value) {}

        @Override
        public void publishReport(String key, Object object) {}

        @Override
        public void publishReports(String key, Map<String, Object> objects) {}
      };

  static ClassRun runOf(LockProviderTck kit) {
    return RUNS.computeIfAbsent(kit.getClass(), subclass -> new ClassRun(kit));
  }

  /**
   * Reports a rule that was skipped as aborted. The property cannot do that itself: jqwik would
   * count its exception as a failure.
   */
  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    if (context.testInstance() instanceof LockProviderTck kit) {
      kit.runsInJqwik = true;
    }
    PropertyExecutionResult result = property.execute();
    if (!(context.testInstance() instanceof LockProviderTck kit) || !kit.hasCheckedARule()) {
      return result; // The property is the subclass's own.
    }
    context.wrapReporter(usual -> SILENT);
    String reason = kit.skipped();
    return reason == null
        ? result
        : result.mapTo(PropertyExecutionResult.Status.ABORTED, new TestAbortedException(reason));
  }

  @Override
  public void afterContainer(ContainerLifecycleContext context) {
    ClassRun run = context.optionalContainerClass().map(RUNS::remove).orElse(null);
    if (run == null) {
      return;
    }
    List<String> unreported = run.end();
    System.out.println(context.label() + ": " + run.summary());
    if (!unreported.isEmpty()) {
      throw new AssertionError(String.join("\n\n", unreported));
    }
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
