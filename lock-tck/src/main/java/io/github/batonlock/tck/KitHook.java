package io.github.batonlock.tck;

import net.jqwik.api.lifecycle.AfterContainerHook;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.ContainerLifecycleContext;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;
import org.opentest4j.TestAbortedException;

/** What the kit needs of jqwik besides its properties. */
final class KitHook implements AroundPropertyHook, AfterContainerHook {
  /** Reports a rule that does not apply as aborted. Thrown by a property, that is a failure. */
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
    context.optionalContainerClass().ifPresent(Exams::end);
  }

  /** Before the subclass's own method, which may stop the server. */
  @Override
  public int afterContainerProximity() {
    return 10;
  }
}
