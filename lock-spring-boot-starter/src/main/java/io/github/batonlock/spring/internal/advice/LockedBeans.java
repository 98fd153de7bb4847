package io.github.batonlock.spring.internal.advice;

import io.github.batonlock.Locks;
import io.github.batonlock.spring.Locked;
import io.github.batonlock.spring.internal.OptionalLibraries;
import io.github.batonlock.spring.internal.transaction.ThreadTransactions;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AbstractAdvisorAutoProxyCreator;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.PriorityOrdered;

/**
 * Inspects every bean, from the first that Spring creates. It fails the start-up if a {@link
 * Locked} method would run without its lock or fail at its first call. It also passes each bean to
 * {@link ThreadTransactions#follow}, which looks for transaction managers.
 */
public final class LockedBeans
    implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {
  private final LockedMethods methods;
  private final ConfigurableListableBeanFactory beans;

  public LockedBeans(LockedMethods methods, ConfigurableListableBeanFactory beans) {
    this.methods = methods;
    this.beans = beans;
  }

  /** Checks now, before Spring can run a locked init method without its lock. */
  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    checkLifecycle(name, bean.getClass());
    return bean;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (OptionalLibraries.TRANSACTIONS) {
      ThreadTransactions.follow(bean);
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

  /**
   * Checks all beans once the context is ready. The definitions include lazy and prototype beans,
   * which do not exist yet. The singletons include objects that no post-processor saw.
   */
  @Override
  public void afterSingletonsInstantiated() {
    Set<String> names = new LinkedHashSet<>(Arrays.asList(beans.getBeanDefinitionNames()));
    names.addAll(Arrays.asList(beans.getSingletonNames()));
    for (String name : names) {
      Object singleton = beans.getSingleton(name);
      if (OptionalLibraries.TRANSACTIONS) {
        ThreadTransactions.follow(singleton);
      }
      Class<?> type =
          singleton == null || singleton instanceof FactoryBean
              ? typeOf(name)
              : AopProxyUtils.ultimateTargetClass(singleton);
      if (type != null && !methods.of(type).isEmpty()) {
        check(name, type, singleton != null && beans.isSingleton(name));
      }
    }
  }

  private void check(String name, Class<?> type, boolean exists) {
    Object bean = exists ? beans.getBean(name) : null;
    if (!beans.isFactoryBean(name)) {
      checkLifecycle(name, type);
    }
    Locks locks = beans.getBean(Locks.class);
    for (Map.Entry<Method, LockedMethod> locked : methods.of(type).entrySet()) {
      locked.getValue().checkLimits(locks);
      if (bean != null && !isGuarded(bean) && !MockBeans.isMock(bean)) {
        throw LockedMethod.refusal(
            locked.getKey(),
            "the bean '"
                + name
                + "' has no proxy that takes the lock. Declare it as an ordinary bean: not with"
                + " registerSingleton, and not needed by a BeanFactoryPostProcessor.");
      }
      if (bean != null && AopUtils.isJdkDynamicProxy(bean)) {
        checkExposed(locked.getKey(), type, bean);
      }
    }
  }

  private void checkLifecycle(String name, Class<?> type) {
    for (Method method : methods.of(type).keySet()) {
      if (beans.containsBeanDefinition(name)
          && beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition
          && LifecycleMethods.isNamedBy(definition, method, type)) {
        throw LockedMethod.refusal(method, LifecycleMethods.REASON);
      }
    }
  }

  /** A scoped or pooled proxy passes, because its targets are beans that get their own proxies. */
  private static boolean isGuarded(@Nullable Object bean) {
    return bean instanceof Advised proxy
        && (Arrays.stream(proxy.getAdvisors()).anyMatch(LockedAdvisor.class::isInstance)
            || !proxy.getTargetSource().isStatic()
            || isGuarded(AopProxyUtils.getSingletonTarget(proxy)));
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
        .flatMap(implemented -> Arrays.stream(implemented.getMethods()))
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
