package io.github.batonlock.tck.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.runner.ProviderUnderTest;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.DynamicTest;

/** Runs checks side by side, since each mostly waits, and makes a dynamic test of each verdict. */
final class ExpectedVerdicts {
  private final ExecutorService threads =
      Executors.newFixedThreadPool(8, body -> Threads.daemon("checks", body));
  private final List<DynamicTest> tests = new ArrayList<>();

  static Verdict verdict(Rule rule, String url, long slack, long seed) {
    return RuleRun.judge(rule, provider(url, slack), seed, RuleChecks::check);
  }

  static ProviderUnderTest provider(String url, long slack) {
    return new ProviderUnderTest(url, null, Duration.ofMillis(slack), Duration.ofSeconds(2));
  }

  /** The rule must fail, with a report in which the pattern is found. */
  void fails(Rule rule, String provider, String url, String pattern) {
    expect(
        rule + " catches " + provider,
        () -> verdict(rule, url, 0, 1),
        verdict -> {
          assertThat(verdict.status()).as(verdict.detail()).isEqualTo(Verdict.Status.FAIL);
          assertThat(verdict.detail()).containsPattern(Pattern.compile(pattern, Pattern.DOTALL));
        });
  }

  void expect(String name, Callable<Verdict> check, Consumer<Verdict> assertion) {
    Future<Verdict> verdict = threads.submit(check);
    tests.add(DynamicTest.dynamicTest(name, () -> assertion.accept(verdict.get())));
  }

  List<DynamicTest> tests() {
    threads.shutdown();
    return tests;
  }
}
