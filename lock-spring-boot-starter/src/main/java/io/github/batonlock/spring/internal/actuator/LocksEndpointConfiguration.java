package io.github.batonlock.spring.internal.actuator;

import io.github.batonlock.Locks;
import io.github.batonlock.spring.internal.store.BatonProperties;
import java.util.Arrays;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Adds the {@link LocksEndpoint} where the application exposes it. */
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
public final class LocksEndpointConfiguration {
  @Bean
  @ConditionalOnAvailableEndpoint
  @Conditional(IdIsFree.class)
  LocksEndpoint batonLocksEndpoint(ObjectProvider<Locks> locks, Environment environment) {
    return new LocksEndpoint(locks, BatonProperties.endpointCanFree(environment));
  }

  /** An application may have its own endpoint {@code locks}, and Boot does not start with two. */
  static final class IdIsFree implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      ConfigurableListableBeanFactory beans = Objects.requireNonNull(context.getBeanFactory());
      return Arrays.stream(beans.getBeanDefinitionNames())
          .filter(name -> !beans.getBeanDefinition(name).isAbstract())
          .map(name -> beans.findAnnotationOnBean(name, Endpoint.class, false))
          .noneMatch(endpoint -> endpoint != null && endpoint.id().equals(LocksEndpoint.ID));
    }
  }
}
