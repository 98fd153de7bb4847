package io.github.batonlock.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.stores.RedisLockVariant;
import io.github.batonlock.tck.stores.TableStore;
import io.github.batonlock.tck.stores.TestProvider;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterProperty;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineExecutionResults;
import org.junit.platform.testkit.engine.Events;

class LockProviderTckTest {
  /** Surefire leaves nested classes alone, so only the tests below run this. */
  static class AnyoneReleases extends LockProviderTck {
    static final String URL =
        TestProvider.serve(
            table ->
                new TableStore(table) {
                  @Override
                  protected Row releasable(String name, String owner) {
                    return live(name);
                  }
                });

    @Override
    protected String url() {
      return URL;
    }
  }

  @Test
  void aRulePassesFailsOrIsAbortedWithItsReason() {
    Map<String, TestExecutionResult> results =
        KitProperties.run(AnyoneReleases.class, "", Rule.P2, Rule.S2, Rule.Q1);

    assertThat(results.get("P2").getStatus()).isEqualTo(TestExecutionResult.Status.SUCCESSFUL);
    assertThat(results.get("S2").getThrowable().orElseThrow())
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll(
            "S2 is broken: Only the owner releases.", "Expected: false", "Seed: ");
    assertThat(results.get("Q1").getStatus()).isEqualTo(TestExecutionResult.Status.ABORTED);
    assertThat(results.get("Q1").getThrowable().orElseThrow())
        .hasMessage("Q1 N/A: the store has no queue of waiters");
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().equals("baton-tck-ahead"));
  }

  @Test
  void jqwikPrintsNoTableForARule() {
    assertThat(
            KitProperties.execute(AnyoneReleases.class, "", Rule.P2, Rule.Q1)
                .allEvents()
                .reportingEntryPublished()
                .list())
        .isEmpty();
  }

  static class TokenNeverRises extends LockProviderTck {
    static final String URL =
        TestProvider.serve(
            table ->
                new TableStore(table) {
                  @Override
                  protected long nextToken(String name) {
                    return 1;
                  }
                });

    @Override
    protected String url() {
      return URL;
    }

    @Override
    protected Duration expirySlack() {
      return Duration.ZERO;
    }
  }

  @Test
  void aBlockedRuleIsAbortedAndTheClassFailsIfTheBrokenRuleWasNotSelected() {
    EngineExecutionResults results = KitProperties.execute(TokenNeverRises.class, "", Rule.P2);

    assertThat(thrown(results.testEvents().aborted()))
        .hasMessageStartingWith("P2 is blocked: mend S7 first");
    assertThat(thrown(results.containerEvents().failed())).hasMessageStartingWith("S7 is broken: ");
  }

  @Test
  void aBlockedRuleFailsWhenAnotherFrameworkCallsIt() {
    LockProviderTck kit = new TokenNeverRises() {};

    assertThatThrownBy(() -> kit.P2_aReleasedNameIsFreeAtOnce(1))
        .hasMessageStartingWith("P2 is blocked: mend S7 first");
  }

  private static Throwable thrown(Events events) {
    return events
        .list()
        .get(0)
        .getRequiredPayload(TestExecutionResult.class)
        .getThrowable()
        .orElseThrow();
  }

  /** No provider serves its URL. Like a test that closes its client, it is of no use afterwards. */
  static class OpensItsOwnStores extends LockProviderTck {
    static volatile String url;

    private volatile boolean tornDown;

    @Override
    protected String url() {
      return url;
    }

    @Override
    protected LockStore openStoreUnderTest(String url) {
      assertThat(tornDown).isFalse();
      return RedisLockVariant.SETNX_THEN_EXPIRE.open(URI.create(url));
    }

    @Override
    protected Duration expirySlack() {
      return Duration.ZERO;
    }

    @AfterProperty
    void tearDown() {
      tornDown = true;
    }
  }

  @Test
  void aClassThatOpensItsOwnStoresNeedsNoProviderAndKeepsTheNetworkRules() {
    try (RedisServer redis = RedisServer.start()) {
      OpensItsOwnStores.url = "unregistered://" + redis.address();
      Map<String, TestExecutionResult> results =
          KitProperties.run(OpensItsOwnStores.class, "", Rule.P2, Rule.N1, Rule.L1);

      assertThat(results.get("P2").getStatus()).isEqualTo(TestExecutionResult.Status.SUCCESSFUL);
      assertThat(results.get("N1").getThrowable().orElseThrow())
          .hasMessageContainingAll("N1 is broken", "goes down");
      assertThat(results.get("L1").getThrowable().orElseThrow())
          .hasMessage(
              "L1 N/A: the test class overrides openStoreUnderTest, so no provider is looked for");
    }
  }

  @Test
  void theManualHasEveryRuleInTheKitsWords() throws IOException {
    String manual = Files.readString(Path.of("../docs/rules.md")).replace("`", "");
    for (Rule rule : Rule.values()) {
      assertThat(manual).contains("| " + rule + " | " + rule.statement + " |");
    }
  }

  @Test
  void everyRuleIsAProperty() {
    assertThat(Rule.values())
        .allMatch(
            rule ->
                KitProperties.property(LockProviderTck.class, rule)
                    .isAnnotationPresent(Property.class));
  }
}
