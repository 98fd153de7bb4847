package io.github.batonlock.spring.internal.advice;

import static org.springframework.aot.hint.ExecutableMode.INVOKE;
import static org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_METHODS;

import io.github.batonlock.spring.Locked;
import io.github.batonlock.spring.internal.OptionalLibraries;
import java.lang.reflect.Method;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.util.ReflectionUtils;

/** Tells a native image which reflection it needs for a bean's {@link Locked} methods. */
final class LockedHints implements BeanRegistrationAotProcessor {
  @Override
  public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
    if (!AnnotationUtils.isCandidateClass(bean.getBeanClass(), Locked.class)) {
      return null;
    }
    Map<Method, MergedAnnotation<Locked>> methods =
        MethodIntrospector.selectMethods(bean.getBeanClass(), LockedHints::annotationOf);
    if (methods.isEmpty()) {
      return null;
    }
    return (generation, code) -> {
      RuntimeHints hints = generation.getRuntimeHints();
      methods.forEach((method, locked) -> register(hints.reflection(), method, locked));
      // Spring reads an annotation that has aliases through a proxy.
      hints.proxies().registerJdkProxy(Locked.class);
      hints.reflection().registerType(Locked.class, INVOKE_PUBLIC_METHODS);
      if (OptionalLibraries.TRANSACTIONS) {
        ReflectionUtils.doWithMethods(
            TransactionAspectSupport.class,
            method -> hints.reflection().registerMethod(method, INVOKE),
            method -> method.getName().equals("determineTransactionManager"));
      }
    };
  }

  private static @Nullable MergedAnnotation<Locked> annotationOf(Method method) {
    MergedAnnotation<Locked> locked =
        MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).get(Locked.class);
    return locked.isPresent() ? locked : null;
  }

  private static void register(
      ReflectionHints hints, Method method, MergedAnnotation<Locked> locked) {
    hints.registerMethod(method, INVOKE);
    if (locked.getSource() instanceof Method annotated) {
      hints.registerMethod(annotated, INVOKE);
    }
    if (!locked.getString("key").isEmpty() || !locked.getString("eachKey").isEmpty()) {
      // The key may call an argument's methods, and read its properties at any depth.
      new BindingReflectionHintsRegistrar()
          .registerReflectionHints(hints, method.getGenericParameterTypes());
      for (Class<?> argument : method.getParameterTypes()) {
        hints.registerType(argument, INVOKE_PUBLIC_METHODS);
      }
    }
  }
}
