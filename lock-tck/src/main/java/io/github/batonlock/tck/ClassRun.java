package io.github.batonlock.tck;

import io.github.batonlock.spi.LockStore;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.rules.RuleChecks;
import io.github.batonlock.tck.internal.runner.Diagnosis;
import io.github.batonlock.tck.internal.runner.ProviderUnderTest;
import io.github.batonlock.tck.internal.runner.QuietLog;
import io.github.batonlock.tck.internal.runner.RuleScheduler;
import io.github.batonlock.tck.internal.runner.Seeds;
import io.github.batonlock.tck.internal.runner.Tally;
import io.github.batonlock.tck.internal.runner.Verdict;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeProperty;
import net.jqwik.api.lifecycle.BeforeTry;
import org.jspecify.annotations.Nullable;

/** One run of a subclass of the kit: what its properties share, until the last one has ended. */
final class ClassRun {
  private static final List<Class<? extends Annotation>> BETWEEN_PROPERTIES =
      List.of(BeforeProperty.class, AfterProperty.class, BeforeTry.class, AfterTry.class);

  private record Checks(RuleScheduler scheduler, Diagnosis diagnosis) {}

  /** A subclass may start a new server for each property. */
  private final Map<String, Checks> byUrl = new HashMap<>();

  private final Tally tally = new Tally();

  /** Null outside jqwik, where nothing would end the run. */
  private final @Nullable QuietLog log;

  /** The instance of the latest property. An earlier one may have been torn down. */
  private volatile LockProviderTck kit;

  ClassRun(LockProviderTck first) {
    this.kit = first;
    this.log = first.runsInJqwik ? new QuietLog("io.github.batonlock") : null;
  }

  Verdict check(LockProviderTck instance, Rule rule, long seed) throws InterruptedException {
    kit = instance;
    Checks checks = checks();
    // A second property most likely means that the whole class is being run.
    if (checks.scheduler.hasBegun() && !actsBetweenProperties()) {
      // jqwik gives a property its seed only when it runs. So a rule that generates cases
      // must wait for its property, unless one seed has been chosen for all.
      Set<Rule> ahead = EnumSet.allOf(Rule.class);
      ahead.removeIf(later -> later.generatesCases() && !Seeds.isChosen());
      checks.scheduler.workAhead(ahead, seed);
    }
    Verdict verdict = checks.diagnosis.verdict(rule, seed);
    tally.add(rule, verdict);
    return verdict;
  }

  /**
   * Stops the background work. Returns the reports of broken rules that no property has failed
   * with.
   */
  List<String> end() {
    List<String> reports = new ArrayList<>();
    for (Checks checks : byUrl.values()) {
      checks.scheduler.close();
      checks
          .diagnosis
          .unreported()
          .forEach(
              (rule, verdict) -> {
                if (!tally.hasFailed(rule)) {
                  tally.add(rule, verdict);
                  reports.add(message(rule, verdict));
                }
              });
    }
    if (log != null) {
      log.close();
    }
    return reports;
  }

  String summary() {
    return String.join(
        "\n  ", Stream.concat(Stream.of(tally.counts()), tally.skips().stream()).toList());
  }

  static String message(Rule rule, Verdict verdict) {
    return rule
        + switch (verdict.status()) {
          case PASS -> " holds.";
          case FAIL -> " is broken: " + rule.statement + "\n" + verdict.detail();
          case UNDECIDED -> " reached no verdict. " + verdict.detail();
          case BLOCKED -> " is blocked: " + verdict.detail();
          case NOT_APPLICABLE -> " N/A: " + verdict.detail();
        };
  }

  private Checks checks() {
    ProviderUnderTest provider =
        new ProviderUnderTest(
            kit.url(),
            kit.providerName(),
            kit.expirySlack(),
            kit.callTimeout(),
            overridesOpen() ? this::open : null);
    return byUrl.computeIfAbsent(
        provider.url,
        url -> {
          RuleScheduler scheduler = new RuleScheduler(provider, RuleChecks::check);
          return new Checks(scheduler, new Diagnosis(scheduler));
        });
  }

  private LockStore open(String url) {
    return kit.openStoreUnderTest(url);
  }

  private boolean overridesOpen() {
    return belowTheKit()
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .anyMatch(
            method ->
                method.getName().equals("openStoreUnderTest")
                    && List.of(method.getParameterTypes()).equals(List.of(String.class)));
  }

  /** Whether the subclass runs code of its own between properties, which may reset the store. */
  private boolean actsBetweenProperties() {
    return kit instanceof AutoCloseable || belowTheKit().anyMatch(ClassRun::declaresLifecycle);
  }

  private Stream<Class<?>> belowTheKit() {
    return Stream.iterate(
        kit.getClass(), type -> type != LockProviderTck.class, Class::getSuperclass);
  }

  private static boolean declaresLifecycle(Class<?> type) {
    return type.getDeclaredAnnotationsByType(AddLifecycleHook.class).length > 0
        || Arrays.stream(type.getDeclaredMethods())
            .anyMatch(method -> BETWEEN_PROPERTIES.stream().anyMatch(method::isAnnotationPresent));
  }
}
