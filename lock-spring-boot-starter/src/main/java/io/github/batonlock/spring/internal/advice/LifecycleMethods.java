package io.github.batonlock.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.Aware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/**
 * Recognizes the methods that Spring calls as it creates and destroys a bean. Those calls bypass
 * the proxy, so they would take no lock.
 */
final class LifecycleMethods {
  static final String REASON =
      "Spring calls lifecycle methods past the proxy. Take the lock with the Locks bean.";

  private static final List<String> ANNOTATIONS =
      List.of(
          "jakarta.annotation.PostConstruct",
          "jakarta.annotation.PreDestroy",
          "jakarta.annotation.Resource",
          "jakarta.inject.Inject",
          "org.springframework.beans.factory.annotation.Autowired",
          "org.springframework.beans.factory.annotation.Value");

  private LifecycleMethods() {}

  /** Whether an annotation, or an interface of Spring's, makes this a lifecycle method. */
  static boolean isCallback(Method method, Class<?> beanType) {
    return ANNOTATIONS.stream().anyMatch(MergedAnnotations.from(method)::isPresent)
        || ClassUtils.getAllInterfacesForClassAsSet(beanType).stream()
            .anyMatch(type -> declaresCallback(type, method));
  }

  private static boolean declaresCallback(Class<?> type, Method method) {
    boolean isCallbackInterface =
        type == InitializingBean.class
            || type == DisposableBean.class
            || Arrays.asList(type.getInterfaces()).contains(Aware.class);
    return (isCallbackInterface
            && ClassUtils.hasMethod(type, method.getName(), method.getParameterTypes()))
        || Arrays.stream(type.getInterfaces()).anyMatch(parent -> declaresCallback(parent, method));
  }

  /**
   * Whether the bean definition has this as its init or destroy method. That includes a {@code
   * close()} or {@code shutdown()} that Spring infers.
   */
  static boolean isNamedBy(RootBeanDefinition definition, Method method, Class<?> beanType) {
    RootBeanDefinition resolved = definition.cloneBeanDefinition();
    resolved.setTargetType(ResolvableType.forClass(beanType));
    resolved.resolveDestroyMethodIfNecessary();
    boolean plain = method.getParameterCount() == 0;
    boolean forced = Arrays.equals(method.getParameterTypes(), new Class<?>[] {boolean.class});
    return (plain && names(resolved.getInitMethodNames(), method))
        || ((plain || forced)
            && !resolved.isPrototype()
            && names(resolved.getDestroyMethodNames(), method));
  }

  private static boolean names(String @Nullable [] names, Method method) {
    return ObjectUtils.containsElement(names, method.getName());
  }
}
