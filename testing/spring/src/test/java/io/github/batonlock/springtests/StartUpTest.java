package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Apps.assertThatStartFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import io.github.batonlock.kotlintests.ReturnsFlow;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import jakarta.annotation.PostConstruct;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.mockito.MockMakers;
import org.mockito.Mockito;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class StartUpTest {
  /** Marks a bean that must stop the start-up, with words of the reason. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Refused {
    String value();

    String method() default "work";
  }

  @Refused("holds a Future")
  static class ReturnsPlainFuture {
    @Locked("x")
    Future<String> work() {
      return null;
    }
  }

  @Refused("holds a Mono")
  static class ReturnsStageOfMono {
    @Locked("x")
    CompletionStage<Mono<String>> work() {
      return null;
    }
  }

  @Refused("holds a Flux")
  static class ReturnsMonoOfStreamingEntity {
    @Locked("x")
    Mono<ResponseEntity<Flux<String>>> work() {
      return null;
    }
  }

  @Refused("no thread of its own for interruptOnLoss")
  static class InterruptsAMono {
    @Locked(name = "x", interruptOnLoss = true)
    Mono<String> work() {
      return null;
    }
  }

  @Refused("nothing to return")
  static class SkipsAFutureOfText {
    @Locked(name = "x", skipIfBusy = true)
    CompletableFuture<String> work() {
      return null;
    }
  }

  @Refused("holds a Publisher")
  static class ReturnsPublisher {
    @Locked("x")
    Flow.Publisher<String> work() {
      return null;
    }
  }

  @Refused("holds a Callable")
  static class ReturnsCallable {
    @Locked("x")
    Callable<String> work() {
      return null;
    }
  }

  @Refused("holds a StreamingResponseBody")
  static class ReturnsStreamingBody {
    @Locked("x")
    StreamingResponseBody work() {
      return null;
    }
  }

  @Refused("holds a SseEmitter")
  static class ReturnsEmitter {
    @Locked("x")
    SseEmitter work() {
      return null;
    }
  }

  @Refused("holds a StreamingResponseBody")
  static class ReturnsStreamingEntity {
    @Locked("x")
    ResponseEntity<StreamingResponseBody> work() {
      return null;
    }
  }

  @Refused("holds a Future")
  static class ReturnsOptionalFuture {
    @Locked("x")
    Optional<Future<String>> work() {
      return null;
    }
  }

  @Refused("it is private")
  static class PrivateMethod {
    @SuppressWarnings("UnusedMethod")
    @Locked("x")
    private void work() {}
  }

  @Refused("it is final")
  static class FinalMethod {
    @Locked("x")
    final void work() {}
  }

  @Refused("it is static")
  static class StaticMethod {
    @Locked("x")
    static void work() {}
  }

  @Refused("FinalClass is final")
  static final class FinalClass {
    @Locked("x")
    void work() {}
  }

  @Refused("lifecycle methods")
  static class Lifecycle {
    @PostConstruct
    @Locked("x")
    void work() {}
  }

  @Refused(value = "lifecycle methods", method = "afterPropertiesSet")
  static class Initializing implements InitializingBean {
    @Locked("x")
    @Override
    public void afterPropertiesSet() {
      throw new AssertionError("It ran with no lock.");
    }
  }

  @Refused(value = "lifecycle methods", method = "destroy")
  static class Disposable implements DisposableBean {
    @Locked("x")
    @Override
    public void destroy() {}
  }

  @Refused(value = "lifecycle methods", method = "close")
  static class Closes implements AutoCloseable {
    @Locked("x")
    @Override
    public void close() {}
  }

  @Refused(value = "lifecycle methods", method = "setBeanName")
  static class Named implements BeanNameAware {
    @Locked("x")
    @Override
    public void setBeanName(String name) {}
  }

  @Refused("lifecycle methods")
  static class Injected {
    @Autowired
    @Locked("x")
    void work(Environment environment) {}
  }

  static class Worker {
    @Locked("x")
    public void work() {
      throw new AssertionError("It ran with no lock.");
    }
  }

  @Refused("lifecycle methods")
  static class InitMethod {
    @Bean(initMethod = "work")
    Worker worker() {
      return new Worker();
    }
  }

  @Refused("lifecycle methods")
  static class LazyDestroyMethod {
    @Lazy
    @Bean(destroyMethod = "work")
    Worker worker() {
      return new Worker();
    }
  }

  static class Pool {
    @Locked("x")
    public void shutdown() {}
  }

  @Refused(value = "lifecycle methods", method = "shutdown")
  static class InferredDestroyMethod {
    @Bean
    Pool pool() {
      return new Pool();
    }
  }

  @Refused("the bean 'worker' has no proxy")
  static class CreatedForAFactoryPostProcessor {
    @Bean
    static Worker worker() {
      return new Worker();
    }

    @Bean
    static BeanFactoryPostProcessor early() {
      return beans -> beans.getBean("worker");
    }
  }

  static class WorkerFactory implements FactoryBean<Worker> {
    @Override
    public Worker getObject() {
      return new Worker();
    }

    @Override
    public Class<?> getObjectType() {
      return Worker.class;
    }
  }

  @Refused("the bean 'worker' has no proxy")
  static class ProducedForAFactoryPostProcessor {
    @Bean
    static WorkerFactory worker() {
      return new WorkerFactory();
    }

    @Bean
    static BeanFactoryPostProcessor early() {
      return beans -> beans.getBean("worker");
    }
  }

  @Refused("the bean 'worker' has no proxy")
  static class Registered {
    @Bean
    static BeanFactoryPostProcessor registers() {
      return beans -> beans.registerSingleton("worker", new Worker());
    }
  }

  @Refused("the bean 'worker' has no proxy")
  static class RegisteredOverItsDefinition extends Registered {
    @Bean
    Worker worker() {
      return new Worker();
    }
  }

  @Refused("the bean 'worker' has no proxy")
  static class RegisteredWithAnotherProxy {
    @Bean
    static BeanFactoryPostProcessor registers() {
      return beans -> beans.registerSingleton("worker", new ProxyFactory(new Worker()).getProxy());
    }
  }

  @Refused("the bean 'worker' has no proxy")
  static class NeededByARegistryPostProcessor {
    @Bean
    static Worker worker() {
      return new Worker();
    }

    @Bean
    static BeanDefinitionRegistryPostProcessor needs(Worker worker) {
      return registry -> {};
    }
  }

  @Refused("it has no name")
  static class NoName {
    @Locked
    void work() {}
  }

  @Refused("Put the expression in key")
  static class ExpressionAsName {
    @Locked("order:#id")
    void work(int id) {}
  }

  @Refused("Put the expression in key")
  static class ConcatenationAsName {
    @Locked("'order:' + #id")
    void work(int id) {}
  }

  @Refused("Put the expression in key")
  static class BeanInName {
    @Locked("'order-'+@tenants.current()")
    void work() {}
  }

  @Refused("Put the expression in key")
  static class ParameterInName {
    @Locked("order-#order.id")
    void work(Object order) {}
  }

  @Refused("Put the expression in key")
  static class IndexInName {
    @Locked("'order'.concat(#p0)")
    void work(String id) {}
  }

  @Refused("control character")
  static class BadName {
    @Locked("a\tb")
    void work() {}
  }

  @Refused("placeholder 'absent'")
  static class MissingProperty {
    @Locked("${absent}")
    void work() {}
  }

  @Refused("not valid SpEL")
  static class BadSyntax {
    @Locked(name = "x", key = "#id +")
    void work(String id) {}
  }

  @Refused("not valid SpEL")
  static class Template {
    @Locked(name = "x", key = "#{id}")
    void work(String id) {}
  }

  @Refused("uses #idd, but the arguments are #id")
  static class UnknownVariable {
    @Locked(name = "x", key = "'a' + #idd")
    void work(String id) {}
  }

  @Refused("uses #p1")
  static class UnknownPosition {
    @Locked(name = "x", key = "#p1")
    void work(String id) {}
  }

  @Refused("uses #other")
  static class UnknownInArgument {
    @Locked(name = "x", key = "#id.concat(#other)")
    void work(String id) {}
  }

  @Refused("Write #argument")
  static class ForgottenHash {
    @Locked(name = "x", key = "id")
    void work(String id) {}
  }

  @Refused("'size', which is no public member")
  static class UnknownMember {
    @Locked(name = "x", key = "#id.size")
    void work(String id) {}
  }

  @Refused("Type cannot be found")
  static class UnknownType {
    @Locked(name = "x", key = "T(Nowhere).of(#id)")
    void work(String id) {}
  }

  @Refused("no such bean")
  static class UnknownBean {
    @Locked(name = "x", key = "@nobody.of(#id)")
    void work(String id) {}
  }

  @Refused("waitFor is '5', which is not a duration")
  static class NoUnit {
    @Locked(name = "x", waitFor = "5")
    void work() {}
  }

  @Refused("lease must be from 50 ms")
  static class ShortLease {
    @Locked(name = "x", lease = "1ms")
    void work() {}
  }

  @Refused("sharedBy is '0', which is not a whole number from 1")
  static class NoHolders {
    @Locked(name = "x", sharedBy = "${holders:0}")
    void work() {}
  }

  @Refused("sharedBy is 'many'")
  static class HoldersInWords {
    @Locked(name = "x", sharedBy = "many")
    void work() {}
  }

  @Refused("both shared")
  static class SharedTwice {
    @Locked(name = "x", shared = true, sharedBy = "2")
    void work() {}
  }

  @Refused("both key and eachKey")
  static class BothKeys {
    @Locked(name = "x", key = "#id", eachKey = "{#id}")
    void work(String id) {}
  }

  @Refused("its eachKey uses #too")
  static class UnknownInEachKey {
    @Locked(name = "x", eachKey = "{#from, #too}")
    void work(String from, String to) {}
  }

  @Refused("must not be longer")
  static class MinimumAboveMaximum {
    @Locked(name = "x", holdAtLeast = "2m", holdAtMost = "1m")
    void work() {}
  }

  @Refused("return void, boolean or Optional")
  static class NothingToSkipWith {
    @Locked(name = "x", skipIfBusy = true)
    int work() {
      return 1;
    }
  }

  abstract static class Generic<T> {
    @Locked("x")
    T work() {
      return null;
    }
  }

  @Refused("holds a Future")
  static class InheritsFuture extends Generic<Future<String>> {}

  @Lazy
  @Refused("it is final")
  static class NeverCreated {
    @Locked("x")
    final void work() {}
  }

  static Stream<Class<?>> refused() {
    return Arrays.stream(StartUpTest.class.getDeclaredClasses())
        .filter(type -> type.isAnnotationPresent(Refused.class));
  }

  @ParameterizedTest
  @MethodSource("refused")
  void whatCannotBeGuardedStopsTheStartUp(Class<?> bean) {
    Refused refused = bean.getAnnotation(Refused.class);
    assertRefused(refused.method(), refused.value(), bean);
  }

  @Test
  void aSuspendingFunctionThatReturnsAFlowStopsTheStartUp() {
    assertThatStartFails(() -> Apps.inMemory(ReturnsFlow.class))
        .hasStackTraceContaining("ReturnsFlow.work(): its result is or holds a Flow");
  }

  static class PlainNames {
    @Locked("queue#2, c++, o'clock and #general")
    String work(int id) {
      return CurrentLease.get().name();
    }
  }

  @Test
  void aNameMayHaveTheSignsOfAnExpression() {
    try (var app = Apps.inMemory(PlainNames.class)) {
      assertThat(app.getBean(PlainNames.class).work(1))
          .isEqualTo("queue#2, c++, o'clock and #general");
    }
  }

  static class Harmless {
    @Bean(destroyMethod = "")
    Pool neverShutDown() {
      return new Pool();
    }

    @Bean
    @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    Pool scoped() {
      return new Pool();
    }

    @Bean
    WorkerFactory produced() {
      return new WorkerFactory();
    }

    /** As {@code @MockitoBean} does. An inline mock has the same class as the real bean. */
    @Bean
    static BeanFactoryPostProcessor registersAnInlineMock() {
      var inline = Mockito.withSettings().mockMaker(MockMakers.INLINE);
      return beans -> beans.registerSingleton("inline", Mockito.mock(Worker.class, inline));
    }

    @Bean
    static BeanFactoryPostProcessor registersAMock() {
      return beans -> beans.registerSingleton("mock", Mockito.mock(Worker.class));
    }
  }

  @Test
  void beansThatOnlyLookUnguardedStart() {
    try (var app = Apps.inMemory(Harmless.class);
        Lease rival = new Probe(app.getBean(Locks.class)).take("x")) {
      assertThat(
              List.<Runnable>of(
                  app.getBean("neverShutDown", Pool.class)::shutdown,
                  app.getBean("scoped", Pool.class)::shutdown,
                  app.getBean("produced", Worker.class)::work))
          .allSatisfy(
              call -> assertThatThrownBy(call::run).isInstanceOf(LockTimeoutException.class));
    }
  }

  static class OutsideTheInterface implements Runnable {
    @Override
    public void run() {}

    @Locked("x")
    public void work() {}
  }

  @Test
  void aMethodThatAnInterfaceProxyHidesStopsTheStartUp() {
    assertRefused(
        "work",
        "no interface has this method",
        OutsideTheInterface.class,
        "spring.aop.proxy-target-class=false");
  }

  static class Early implements BeanPostProcessor, Ordered {
    Early(OutsideTheInterface needed) {}

    @Override
    public int getOrder() {
      return 0;
    }
  }

  @Test
  void aBeanCreatedBeforeThereAreProxiesStopsTheStartUp() {
    assertRefused("work", "before Spring can proxy it", OutsideTheInterface.class, Early.class);
  }

  private static void assertRefused(String method, String reason, Object... parts) {
    assertThatStartFails(() -> Apps.inMemory(parts))
        .hasStackTraceContaining("@Locked cannot guard " + StartUpTest.class.getName())
        .hasStackTraceContaining("." + method + "(): ")
        .hasStackTraceContaining(reason);
  }
}
