package io.github.batonlock.spring;

import io.github.batonlock.Locks;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AbstractAdvisorAutoProxyCreator;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.beans.factory.support.AbstractBeanFactory;
import org.springframework.core.PriorityOrdered;

/**
 * Sees every bean from the earliest on: makes transaction managers check leases, and fails the
 * start-up where a {@link Locked} method would run unguarded or fail at its first call.
 */
final class LockedBeans implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {
  private final LockedMethods methods;
  private final ConfigurableListableBeanFactory beans;

  LockedBeans(LockedMethods methods, ConfigurableListableBeanFactory beans) {
    this.methods = methods;
    this.beans = beans;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (Present.TRANSACTIONS) {
      Transactions.checkCommitsOf(bean);
    }
    for (Method method : methods.of(bean.getClass()).keySet()) {
      if (beans instanceof AbstractBeanFactory factory
          && factory.getBeanPostProcessors().stream()
              .noneMatch(AbstractAdvisorAutoProxyCreator.class::isInstance)) {
        throw LockedMethod.refusal(
            method,
            "the bean '"
                + name
                + "' is created before Spring can proxy it, for a BeanPostProcessor. Inject it"
                + " there with @Lazy.");
      }
    }
    return bean;
  }

  /** Goes by the definitions, so that lazy and prototype beans are checked too. */
  @Override
  public void afterSingletonsInstantiated() {
    for (String name : beans.getBeanDefinitionNames()) {
      Class<?> type = typeOf(name);
      if (type == null) {
        continue;
      }
      for (Map.Entry<Method, LockedMethod> locked : methods.of(type).entrySet()) {
        NamedBeanHolder<Locks> locks = beans.resolveNamedBean(Locks.class);
        locked.getValue().checkLimits(locks.getBeanInstance());
        // So that the locks close after this bean, and after those that call it as they shut down.
        beans.registerDependentBean(locks.getBeanName(), name);
        Object bean = beans.getSingleton(name);
        if (bean != null && AopUtils.isJdkDynamicProxy(bean)) {
          checkExposed(locked.getKey(), type, bean);
        }
      }
    }
  }

  private @Nullable Class<?> typeOf(String name) {
    try {
      return AutoProxyUtils.determineTargetClass(beans, name);
    } catch (BeansException neverCreated) {
      return null; // A lazy bean may name a class that is absent.
    }
  }

  private static void checkExposed(Method method, Class<?> type, Object proxy) {
    if (Arrays.stream(proxy.getClass().getInterfaces())
        .flatMap(face -> Arrays.stream(face.getMethods()))
        .noneMatch(exposed -> AopUtils.getMostSpecificMethod(exposed, type).equals(method))) {
      throw LockedMethod.refusal(
          method,
          "the bean has an interface proxy, and no interface has this method. Add it to one, or"
              + " set spring.aop.proxy-target-class=true.");
    }
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }
}
