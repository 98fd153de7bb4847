package io.github.batonlock.tck;

import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeProperty;
import net.jqwik.api.lifecycle.BeforeTry;

/** The exam of each running subclass of the kit, whose properties each get a new instance. */
final class Exams {
  private static final Map<Class<?>, Map<String, Exam>> RUNNING = new ConcurrentHashMap<>();
  private static final List<Class<? extends Annotation>> BETWEEN_PROPERTIES =
      List.of(BeforeProperty.class, AfterProperty.class, BeforeTry.class, AfterTry.class);

  private Exams() {}

  /**
   * A second property on the same URL means that the whole class is being run, most likely, and
   * that working ahead pays. It is not safe for a subclass that resets its store between
   * properties.
   */
  static Verdict verdict(Class<?> subclass, Subject subject, Rule rule, long seed)
      throws InterruptedException {
    Exam exam =
        RUNNING
            .computeIfAbsent(subclass, key -> new ConcurrentHashMap<>())
            .computeIfAbsent(subject.url, key -> new Exam(subject));
    if (exam.hasBegun() && !actsBetweenProperties(subclass)) {
      exam.workAhead(EnumSet.allOf(Rule.class), seed);
    }
    return exam.verdict(rule, seed);
  }

  static void end(Class<?> subclass) {
    Map<String, Exam> exams = RUNNING.remove(subclass);
    if (exams != null) {
      exams.values().forEach(Exam::close);
    }
  }

  private static boolean actsBetweenProperties(Class<?> subclass) {
    return AutoCloseable.class.isAssignableFrom(subclass)
        || Stream.<Class<?>>iterate(
                subclass, type -> type != LockProviderTck.class, Class::getSuperclass)
            .anyMatch(
                type ->
                    type.getDeclaredAnnotationsByType(AddLifecycleHook.class).length > 0
                        || Arrays.stream(type.getDeclaredMethods())
                            .anyMatch(
                                method ->
                                    BETWEEN_PROPERTIES.stream()
                                        .anyMatch(method::isAnnotationPresent)));
  }
}
