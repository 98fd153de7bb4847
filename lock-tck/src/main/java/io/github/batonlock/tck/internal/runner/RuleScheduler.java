package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.tck.internal.model.Rule;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks rules on one provider. Most of the time goes on waiting for clocks, so a second thread can
 * work through the rules from the other end while the caller asks for them one by one.
 */
public final class RuleScheduler implements AutoCloseable {
  private final ProviderUnderTest provider;
  private final Consumer<RuleRun> ruleChecks;
  private final Map<Rule, FutureTask<Verdict>> checks = new ConcurrentHashMap<>();
  private @Nullable Thread ahead;

  public RuleScheduler(ProviderUnderTest provider, Consumer<RuleRun> ruleChecks) {
    this.ruleChecks = ruleChecks;
    this.provider = provider;
  }

  /** Starts on rules that will be asked for later. Only the first call has an effect. */
  public void workAhead(Set<Rule> rules, long seed) {
    if (ahead != null) {
      return;
    }
    if (rules.contains(Rule.S9)) {
      check(Rule.S9, seed).run(); // Alone, so that the client that it closes last is the last.
    }
    List<Rule> backwards = rules.stream().sorted(Comparator.reverseOrder()).toList();
    ahead =
        Threads.daemon(
            "tck-ahead",
            () -> {
              for (Rule rule : backwards) {
                check(rule, seed).run();
                if (Thread.currentThread().isInterrupted()) {
                  return;
                }
              }
            });
    ahead.start();
  }

  /** Checks the rule now, unless that has been started already. */
  public Verdict verdict(Rule rule, long seed) throws InterruptedException {
    FutureTask<Verdict> check = check(rule, seed);
    check.run();
    try {
      return check.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException("The check of " + rule + " did not finish.", e.getCause());
    }
  }

  /** Whether a rule has been asked for. */
  public boolean hasBegun() {
    return !checks.isEmpty();
  }

  /** Stops the work ahead, which first releases its locks. */
  @Override
  public void close() {
    if (ahead != null) {
      ahead.interrupt();
      try {
        ahead.join();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private FutureTask<Verdict> check(Rule rule, long seed) {
    return checks.computeIfAbsent(
        rule, key -> new FutureTask<>(() -> RuleRun.judge(rule, provider, seed, ruleChecks)));
  }
}
