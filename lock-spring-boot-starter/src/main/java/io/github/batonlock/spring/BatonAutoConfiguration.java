package io.github.batonlock.spring;

import io.github.batonlock.LockListener;
import io.github.batonlock.Locks;
import io.github.batonlock.spring.internal.actuator.LockHealth;
import io.github.batonlock.spring.internal.actuator.LockMetrics;
import io.github.batonlock.spring.internal.actuator.LockObservation;
import io.github.batonlock.spring.internal.actuator.LocksEndpointConfiguration;
import io.github.batonlock.spring.internal.advice.LockedAdvisor;
import io.github.batonlock.spring.internal.advice.LockedBeans;
import io.github.batonlock.spring.internal.advice.LockedMethods;
import io.github.batonlock.spring.internal.advice.ReactiveProxies;
import io.github.batonlock.spring.internal.store.BatonProperties;
import io.github.batonlock.spring.internal.store.MisspelledSettings;
import io.github.batonlock.spring.internal.store.ShutdownOrder;
import io.github.batonlock.spring.internal.store.StoreSelector;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Mono;

/**
 * Sets up the {@link Locks} bean, {@link Locked}, metrics, tracing, health and the Actuator
 * endpoint. Boot finds it by itself; name it only to exclude it, or to import it into a test slice.
 */
@AutoConfiguration
@Import({
  BatonAutoConfiguration.Proxies.class,
  BatonAutoConfiguration.Metrics.class,
  BatonAutoConfiguration.Observations.class,
  BatonAutoConfiguration.Reactive.class,
  LockHealth.Boot3.class,
  LockHealth.Boot4.class,
  LocksEndpointConfiguration.class
})
public final class BatonAutoConfiguration {
  BatonAutoConfiguration() {}

  /** Never lazy, so that bad settings fail the start-up and not the first job. */
  @Bean
  @Lazy(false)
  @ConditionalOnMissingBean
  Locks batonLocks(ConfigurableApplicationContext context, ObjectProvider<LockListener> listeners) {
    MisspelledSettings.warn(context.getEnvironment());
    BatonProperties properties = BatonProperties.of(context.getEnvironment());
    Locks.Builder builder = Locks.builder();
    if (properties.lease() != null) {
      builder.lease(properties.lease());
    }
    if (properties.holdAtMost() != null) {
      builder.holdAtMost(properties.holdAtMost());
    }
    BatonProperties.label(context.getEnvironment()).ifPresent(builder::label);
    listeners.orderedStream().forEach(builder::listener);
    return builder.store(new StoreSelector(properties, context).open()).build();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static ShutdownOrder batonShutdownOrder(ConfigurableApplicationContext context) {
    return new ShutdownOrder(context);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockedMethods batonLockedMethods(
      Environment environment, ConfigurableListableBeanFactory beans) {
    return new LockedMethods(environment, beans);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockedAdvisor batonLockedAdvisor(LockedMethods methods, ObjectProvider<Locks> locks) {
    return new LockedAdvisor(methods, SingletonSupplier.of(locks::getObject));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockedBeans batonLockedBeans(
      LockedMethods methods, ConfigurableListableBeanFactory beans) {
    return new LockedBeans(methods, beans);
  }

  /** Turns on Spring's proxies, since Boot does not under some {@code spring.aop} settings. */
  static final class Proxies implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(
        AnnotationMetadata importer, BeanDefinitionRegistry registry) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    }
  }

  @ConditionalOnClass(Mono.class)
  static final class Reactive {
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ReactiveProxies batonReactiveProxies(
        LockedMethods methods, ConfigurableListableBeanFactory beans) {
      return new ReactiveProxies(methods, beans);
    }
  }

  @ConditionalOnClass(MeterRegistry.class)
  static final class Metrics {
    @Bean
    LockListener batonMetrics(
        ObjectProvider<MeterRegistry> registries, LockedMethods methods, LockedAdvisor advisor) {
      MeterRegistry registry = registries.getIfUnique();
      return registry == null
          ? new LockListener() {}
          : new LockMetrics(registry, methods, advisor::turnWaiters);
    }
  }

  @ConditionalOnClass(ObservationRegistry.class)
  static final class Observations {
    /** Only once all beans exist, because one that the registry needs may call a locked method. */
    @Bean
    SmartInitializingSingleton batonObservations(
        ObjectProvider<ObservationRegistry> registries, LockedAdvisor advisor) {
      return () ->
          registries.ifUnique(registry -> advisor.observeWith(LockObservation.observer(registry)));
    }
  }
}
