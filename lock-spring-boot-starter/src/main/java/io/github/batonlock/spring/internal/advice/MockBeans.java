package io.github.batonlock.spring.internal.advice;

import io.github.batonlock.spring.internal.OptionalLibraries;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Recognizes the mocks that a test has put in the context. They have no proxy, and need none.
 *
 * <p>Spring has no public way to ask whether a test replaced a bean, and a mock may have the same
 * class as the real object. But {@code @MockitoBean} and {@code @MockBean} both leave a trace: the
 * bean has a definition, yet Spring did not create the object from it. That trace counts only with
 * Mockito on the classpath, so that production refuses such a bean.
 */
final class MockBeans implements BeanPostProcessor {
  private final ConfigurableListableBeanFactory beans;
  private final Set<String> real = ConcurrentHashMap.newKeySet();

  MockBeans(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  /** Starts noting the beans that Spring creates. Call it before a test can replace any. */
  void watch() {
    if (OptionalLibraries.MOCKITO) {
      for (String name : beans.getSingletonNames()) {
        note(beans.getSingleton(name), name);
      }
      beans.addBeanPostProcessor(this);
    }
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    note(bean, name);
    return bean;
  }

  /** Spring may create a factory just to inspect it, and then replace its product with a mock. */
  private void note(@Nullable Object bean, String name) {
    if (!(bean instanceof FactoryBean)) {
      real.add(name);
    }
  }

  boolean isMock(Object bean, String name) {
    boolean replaced =
        beans.containsBeanDefinition(name) && !real.contains(name) && !beans.isFactoryBean(name);
    return OptionalLibraries.MOCKITO && (replaced || hasMockClass(bean));
  }

  /** A mock that a test registers by hand has no definition. Only its class can give it away. */
  private static boolean hasMockClass(Object bean) {
    return Arrays.stream(bean.getClass().getInterfaces())
        .anyMatch(type -> type.getName().startsWith("org.mockito."));
  }
}
