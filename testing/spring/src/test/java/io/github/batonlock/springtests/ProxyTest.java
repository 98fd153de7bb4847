package io.github.batonlock.springtests;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.AliasFor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

class ProxyTest {
  @Retention(RetentionPolicy.RUNTIME)
  @Locked(name = "account")
  @interface AccountLock {
    @AliasFor(annotation = Locked.class, attribute = "key")
    String value();
  }

  interface Service<T> {
    @Locked(name = "declared", key = "#id")
    String onInterface(T id);

    String onClass(T id);

    @Locked("inherited")
    String overridden();

    String composed(int id);

    @Locked("default")
    default String byDefault() {
      return CurrentLease.get().name();
    }
  }

  static class RealService implements Service<Long> {
    @Override
    public String onInterface(Long renamed) {
      return CurrentLease.get().name();
    }

    @Override
    @Locked(name = "implemented", key = "#number")
    public String onClass(Long number) {
      return CurrentLease.get().name();
    }

    @Override
    @Locked("nearest")
    public String overridden() {
      return CurrentLease.get().name();
    }

    @Override
    @AccountLock("#id")
    public String composed(int id) {
      return CurrentLease.get().name();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spring.aop.proxy-target-class=true",
        "spring.aop.proxy-target-class=false",
        "spring.aop.auto=false"
      })
  void theNearestAnnotationAppliesThroughEitherKindOfProxy(String setting) {
    try (var app = Apps.inMemory(RealService.class, setting)) {
      @SuppressWarnings("unchecked")
      Service<Long> service = app.getBean(Service.class);

      assertThat(AopUtils.isCglibProxy(service)).isEqualTo(setting.endsWith("true"));
      assertThat(service.onInterface(1L)).isEqualTo("declared:1");
      assertThat(service.onClass(2L)).isEqualTo("implemented:2");
      assertThat(service.overridden()).isEqualTo("nearest");
      assertThat(service.composed(3)).isEqualTo("account:3");
      assertThat(service.byDefault()).isEqualTo("default");
    }
  }

  interface RemoteService {
    @Locked(name = "client", key = "#id")
    String call(int id);
  }

  static class RemoteServices {
    @Bean
    RemoteService lambda() {
      return id -> CurrentLease.get().name();
    }

    @Bean
    RemoteService generated() {
      RemoteService target = id -> CurrentLease.get().name();
      return (RemoteService)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {RemoteService.class},
              (proxy, method, arguments) -> method.invoke(target, arguments));
    }
  }

  @Test
  void lambdasAndGeneratedClientsAreGuardedThroughTheirInterface() {
    try (var app = Apps.inMemory(RemoteServices.class)) {
      assertThat(app.getBean("lambda", RemoteService.class).call(1)).isEqualTo("client:1");
      assertThat(app.getBean("generated", RemoteService.class).call(2)).isEqualTo("client:2");
    }
  }

  @EnableAsync
  @EnableScheduling
  static class Background {
    private final CompletableFuture<String> scheduled = new CompletableFuture<>();

    @Scheduled(initialDelay = 0)
    @Locked(name = "tick", skipIfBusy = true)
    void tick() {
      scheduled.complete(CurrentLease.get().name());
    }

    CompletableFuture<String> scheduled() {
      return scheduled;
    }

    @Async
    @Locked("later")
    void later(CompletableFuture<String> seen) {
      seen.complete(CurrentLease.get().name());
    }
  }

  @Test
  void scheduledAndAsyncMethodsHoldTheLockOnTheirOwnThread() throws Exception {
    try (var app = Apps.inMemory(Background.class)) {
      CompletableFuture<String> async = new CompletableFuture<>();
      app.getBean(Background.class).later(async);

      assertThat(async.get(30, SECONDS)).isEqualTo("later");
      assertThat(app.getBean(Background.class).scheduled().get(30, SECONDS)).isEqualTo("tick");
    }
  }
}
