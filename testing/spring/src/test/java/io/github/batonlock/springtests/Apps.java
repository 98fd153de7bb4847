package io.github.batonlock.springtests;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.servers.Ports;
import io.github.batonlock.spring.BatonAutoConfiguration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.assertj.core.api.AbstractThrowableAssert;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/**
 * Starts Boot applications. Each part is a bean's class, an initializer, or a property as {@code
 * name=value}.
 */
final class Apps {
  /** Stands in for Boot's default of 6379, where someone's own Redis may listen. */
  static final int DEAD_PORT = Ports.reserve();

  private Apps() {}

  @EnableAutoConfiguration
  static class Everything {}

  @ImportAutoConfiguration({
    BatonAutoConfiguration.class,
    AopAutoConfiguration.class,
    SslAutoConfiguration.class
  })
  static class BatonAlone {}

  /** With all of Boot's auto-configuration, which finds the starter by itself. */
  static ConfigurableApplicationContext full(Object... parts) {
    return run(Everything.class, Map.of("spring.data.redis.port", DEAD_PORT), parts);
  }

  /** With the starter's and Spring Data Redis's auto-configuration, which starts much sooner. */
  static ConfigurableApplicationContext withRedis(Object... parts) {
    return run(BatonAlone.class, Map.of("spring.data.redis.port", DEAD_PORT), parts, Boot.REDIS);
  }

  /** With the starter's auto-configuration and no Redis. */
  static ConfigurableApplicationContext bare(Object... parts) {
    return run(BatonAlone.class, Map.of(), parts);
  }

  /** Like {@link #bare}, with locks in memory. */
  static ConfigurableApplicationContext inMemory(Object... parts) {
    return run(BatonAlone.class, Map.of("baton.url", "memory:"), parts);
  }

  /** A part that adds a bean. */
  static ApplicationContextInitializer<GenericApplicationContext> dataSource(
      String name, DataSource bean) {
    return context -> context.registerBean(name, DataSource.class, () -> bean);
  }

  static AbstractThrowableAssert<?, ?> assertThatStartFails(Start start) {
    return assertThatThrownBy(() -> start.run().close());
  }

  interface Start {
    ConfigurableApplicationContext run();
  }

  private static ConfigurableApplicationContext run(
      Class<?> root, Map<String, Object> defaults, Object[] parts, Class<?>... more) {
    List<Class<?>> sources = new ArrayList<>();
    List<String> arguments = new ArrayList<>();
    List<ApplicationContextInitializer<?>> initializers = new ArrayList<>();
    for (Object part : parts) {
      if (part instanceof Class<?> type) {
        sources.add(type);
      } else if (part instanceof ApplicationContextInitializer<?> initializer) {
        initializers.add(initializer);
      } else {
        arguments.add("--" + part);
      }
    }
    sources.add(root);
    sources.addAll(Arrays.asList(more));
    SpringApplication application = new SpringApplication(sources.toArray(Class<?>[]::new));
    initializers.forEach(application::addInitializers);
    application.setDefaultProperties(defaults);
    return application.run(arguments.toArray(String[]::new));
  }
}
