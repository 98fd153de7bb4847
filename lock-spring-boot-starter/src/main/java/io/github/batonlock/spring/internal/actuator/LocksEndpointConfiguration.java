package io.github.batonlock.spring.internal.actuator;

import io.github.batonlock.Locks;
import io.github.batonlock.spring.internal.store.BatonProperties;
import java.util.Arrays;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Adds the {@link LocksEndpoint} where the application exposes it. */
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
public final class LocksEndpointConfiguration {
  private static final String BEAN = "batonLocksEndpoint";

  @Bean(BEAN)
  @ConditionalOnAvailableEndpoint
  LocksEndpoint batonLocksEndpoint(ObjectProvider<Locks> locks, Environment environment) {
    return new LocksEndpoint(locks, BatonProperties.endpointCanFree(environment));
  }

  /**
   * An application may have its own endpoint {@code locks}, and Boot does not start with two. This
   * is not a condition, which would miss one from a later auto-configuration.
   */
  @Bean
  static BeanFactoryPostProcessor batonLocksEndpointGivesWay() {
    return beans -> {
      if (beans.containsBeanDefinition(BEAN) && anotherHasItsId(beans)) {
        ((BeanDefinitionRegistry) beans).removeBeanDefinition(BEAN);
      }
    };
  }

  private static boolean anotherHasItsId(ConfigurableListableBeanFactory beans) {
    return Arrays.stream(beans.getBeanDefinitionNames())
        .filter(name -> !name.equals(BEAN) && !beans.getBeanDefinition(name).isAbstract())
        .map(name -> beans.findAnnotationOnBean(name, Endpoint.class, false))
        .anyMatch(endpoint -> endpoint != null && endpoint.id().equals(LocksEndpoint.ID));
  }
}
