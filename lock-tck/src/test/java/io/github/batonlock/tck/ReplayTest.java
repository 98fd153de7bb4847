package io.github.batonlock.tck;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.rules.RuleChecks;
import io.github.batonlock.tck.internal.runner.ProviderUnderTest;
import io.github.batonlock.tck.internal.runner.RuleScheduler;
import io.github.batonlock.tck.internal.runner.Verdict;
import io.github.batonlock.tck.stores.DelayedStore;
import io.github.batonlock.tck.stores.TableStore;
import io.github.batonlock.tck.stores.TestProvider;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The seed that a failure reports generates the same failing case again. */
class ReplayTest {
  /**
   * Refuses a quarter of the names that M1 generates, by their hash. Shrinking has to keep the
   * hash, so the name in the report still depends on the seed.
   */
  private static final class PickyStore extends TableStore {
    private static final Pattern GENERATED = Pattern.compile("[^:]+:([ab].{6})");

    private final Consumer<String> owners;

    PickyStore(Table table, Consumer<String> owners) {
      super(table);
      this.owners = owners;
    }

    @Override
    public Attempt tryAcquire(String name, String owner, Duration lease) {
      owners.accept(owner);
      Matcher label = GENERATED.matcher(name);
      return label.matches() && label.group(1).hashCode() % 4 == 0
          ? Attempt.busy()
          : super.tryAcquire(name, owner, lease);
    }
  }

  static class PickyKit extends LockProviderTck {
    static final CountDownLatch P5_HAS_BEGUN = new CountDownLatch(1);
    static final String URL =
        TestProvider.serve(
            table ->
                new PickyStore(
                    table,
                    owner -> {
                      if (owner.endsWith(":first")) {
                        P5_HAS_BEGUN.countDown();
                      }
                    }));

    static volatile boolean waitForBackground;

    @Override
    protected String url() {
      return URL;
    }

    @Override
    protected Duration expirySlack() {
      return Duration.ZERO;
    }

    /** The background thread works backwards, so it is past M1 once it has begun P5. */
    @Override
    @Property
    public void M1_randomSequencesMatchTheModel(@ForAll long seed) throws InterruptedException {
      await().until(() -> !waitForBackground || P5_HAS_BEGUN.getCount() == 0);
      super.M1_randomSequencesMatchTheModel(seed);
    }
  }

  @Test
  void jqwikAndTheSystemPropertyReplayAFailureFromARunWithBackgroundWork(@TempDir Path directory) {
    String database = directory.resolve("jqwik-database").toString();
    PickyKit.waitForBackground = true;
    String first = failureOfM1(database, Rule.P2, Rule.Q1, Rule.M1);
    PickyKit.waitForBackground = false;

    assertThat(failureOfM1(database, Rule.M1)).as("jqwik's previous seed").isEqualTo(first);

    System.setProperty("baton.tck.seed", first.replaceFirst("(?s).*Seed: (\\S+).*", "$1"));
    try {
      assertThat(failureOfM1("", Rule.M1)).as("baton.tck.seed").isEqualTo(first);
    } finally {
      System.clearProperty("baton.tck.seed");
    }
  }

  @Test
  void aRuleThatFailedInTheBackgroundIsReplayedByItsSeed() throws InterruptedException {
    String inForeground = verdictOnM1(42);

    assertThat(verdictOnM1(42, 42)).isEqualTo(inForeground).contains("Seed: 42 ");
    assertThat(verdictOnM1(43).replace("43", "42")).isNotEqualTo(inForeground);
  }

  @Test
  void aCaseFromAnotherSeedIsNotReportedUnderTheSeedThatWasAskedFor() throws InterruptedException {
    assertThat(verdictOnM1(42, 43)).isEqualTo(verdictOnM1(42));
  }

  @Test
  void aSlowStoreIsGivenTheSameCasesAsAQuickOne() throws InterruptedException {
    assertThat(namesGeneratedFor(Duration.ofMillis(8)))
        .isNotEmpty()
        .isEqualTo(namesGeneratedFor(Duration.ZERO));
  }

  private static Set<String> namesGeneratedFor(Duration latency) throws InterruptedException {
    Set<String> names = ConcurrentHashMap.newKeySet();
    String url =
        TestProvider.serve(
            table ->
                new DelayedStore(table, () -> latency.toNanos() / 2) {
                  @Override
                  public Attempt tryAcquire(String name, String owner, Duration lease) {
                    Matcher label = PickyStore.GENERATED.matcher(name);
                    if (label.matches()) {
                      names.add(label.group(1));
                    }
                    return super.tryAcquire(name, owner, lease);
                  }
                });
    try (RuleScheduler scheduler = schedulerFor(url)) {
      assertThat(scheduler.verdict(Rule.M1, 42).status()).isEqualTo(Verdict.Status.PASS);
    }
    return names;
  }

  private static RuleScheduler schedulerFor(String url) {
    return new RuleScheduler(
        new ProviderUnderTest(url, null, Duration.ZERO, Duration.ofSeconds(2)), RuleChecks::check);
  }

  private static String failureOfM1(String database, Rule... rules) {
    return withoutTimes(
        KitProperties.run(PickyKit.class, database, rules)
            .get("M1")
            .getThrowable()
            .orElseThrow()
            .getMessage());
  }

  /** Asks for M1 with the seed, after the background thread has begun it with its own, if given. */
  private static String verdictOnM1(long seed, long... seedsAhead) throws InterruptedException {
    Set<String> owners = ConcurrentHashMap.newKeySet();
    String url = TestProvider.serve(table -> new PickyStore(table, owners::add));
    try (RuleScheduler scheduler = schedulerFor(url)) {
      for (long seedAhead : seedsAhead) {
        scheduler.workAhead(Set.of(Rule.M1), seedAhead);
        await().until(() -> !owners.isEmpty());
      }
      return withoutTimes(scheduler.verdict(Rule.M1, seed).detail());
    }
  }

  private static String withoutTimes(String report) {
    return report.replaceAll(" *\\d+\\.\\d{3} +\\d+\\.\\d{3} +", "");
  }
}
