package io.github.batonlock.tck;

import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;
import org.opentest4j.TestAbortedException;

/** Reports a rule that does not apply as aborted. Thrown by a property, that would be a failure. */
final class NotApplicableHook implements AroundPropertyHook {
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
}
