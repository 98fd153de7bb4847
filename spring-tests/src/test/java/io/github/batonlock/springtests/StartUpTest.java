package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Apps.assertThatStartFails;

import io.github.batonlock.spring.Locked;
import jakarta.annotation.PostConstruct;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import kotlin.coroutines.Continuation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import reactor.core.publisher.Mono;

class StartUpTest {
  /** Marks a bean that must stop the start-up, with words of the reason. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Refused {
    String value();
  }

  @Refused("it returns CompletableFuture")
  static class ReturnsFuture {
    @Locked("x")
    CompletableFuture<String> work() {
      return null;
    }
  }

  @Refused("it returns CompletionStage")
  static class ReturnsStage {
    @Locked("x")
    CompletionStage<String> work() {
      return null;
    }
  }

  @Refused("it returns Mono")
  static class ReturnsMono {
    @Locked("x")
    Mono<String> work() {
      return null;
    }
  }

  @Refused("it returns Publisher")
  static class ReturnsPublisher {
    @Locked("x")
    Flow.Publisher<String> work() {
      return null;
    }
  }

  @Refused("suspending function")
  static class Suspends {
    @Locked("x")
    Object work(Continuation<String> rest) {
      return rest;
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

  @Refused("it returns Future")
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
    assertRefused(bean.getAnnotation(Refused.class).value(), bean);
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
    assertRefused("before Spring can proxy it", OutsideTheInterface.class, Early.class);
  }

  private static void assertRefused(String reason, Object... parts) {
    assertThatStartFails(() -> Apps.inMemory(parts))
        .hasStackTraceContaining("@Locked cannot guard " + StartUpTest.class.getName())
        .hasStackTraceContaining(".work(): ")
        .hasStackTraceContaining(reason);
  }
}
