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
 * Checks rules on one provider, two at a time, because a check mostly waits for clocks. The caller
 * asks for the rules one by one, while a background thread works through them from the last to the
 * first.
 */
public final class RuleScheduler implements AutoCloseable {
  /** The seed is 0 for a rule that generates nothing, since one check of it serves every seed. */
  private record Key(Rule rule, long seed) {}

  private final ProviderUnderTest provider;
  private final Consumer<RuleRun> ruleChecks;
  private final Map<Key, FutureTask<Verdict>> checks = new ConcurrentHashMap<>();
  private @Nullable Thread ahead;

  public RuleScheduler(ProviderUnderTest provider, Consumer<RuleRun> ruleChecks) {
    this.ruleChecks = ruleChecks;
    this.provider = provider;
  }

  /**
   * Starts the background thread on rules that will be asked for later. Only the first call has an
   * effect.
   */
  public void workAhead(Set<Rule> rules, long seed) {
    if (ahead != null) {
      return;
    }
    if (rules.contains(Rule.S9)) {
      check(Rule.S9, seed).run(); // S9 closes every client, so no other rule may have one open.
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

  /** Checks the rule on this thread, or waits for the check that has already been started. */
  public Verdict verdict(Rule rule, long seed) throws InterruptedException {
    FutureTask<Verdict> check = check(rule, seed);
    check.run();
    try {
      return check.get().withSeed(seed);
    } catch (ExecutionException e) {
      throw new IllegalStateException("The check of " + rule + " did not finish.", e.getCause());
    }
  }

  /** Whether a rule has been asked for. */
  public boolean hasBegun() {
    return !checks.isEmpty();
  }

  /** Stops the background thread, and waits until it has released its locks. */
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
        new Key(rule, rule.generatesCases() ? seed : 0),
        key -> new FutureTask<>(() -> RuleRun.judge(rule, provider, seed, ruleChecks)));
  }
}
