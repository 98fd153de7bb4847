package io.github.batonlock.spring.internal.advice;

import org.springframework.util.ClassUtils;

/**
 * Recognizes the mocks that a test has put in the context. They have no proxy, and need none.
 *
 * <p>By default a mock has the same class as the real object, so only Mockito can tell them apart.
 * Guessing would either refuse a mock or let a real bean run without its lock. This class is asked
 * only about a bean that would otherwise stop the start-up, and it is all that knows of Mockito.
 */
final class MockBeans {
  private MockBeans() {}

  static boolean isMock(Object bean) {
    try {
      Object details =
          ClassUtils.forName("org.mockito.Mockito", bean.getClass().getClassLoader())
              .getMethod("mockingDetails", Object.class)
              .invoke(null, bean);
      return (boolean) details.getClass().getMethod("isMock").invoke(details);
    } catch (ReflectiveOperationException noMockito) {
      return false;
    }
  }
}
