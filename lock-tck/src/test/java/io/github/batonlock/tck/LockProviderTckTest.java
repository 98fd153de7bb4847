package io.github.batonlock.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.stores.TableStore;
import io.github.batonlock.tck.stores.TestProvider;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;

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
    Map<String, TestExecutionResult> results = run(Rule.P2, Rule.S2, Rule.Q1);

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
  void theManualHasEveryRuleInTheKitsWords() throws IOException {
    String manual = Files.readString(Path.of("../docs/rules.md")).replace("`", "");
    for (Rule rule : Rule.values()) {
      assertThat(manual).contains("| " + rule + " | " + rule.statement + " |");
    }
  }

  @Test
  void everyRuleIsAProperty() {
    assertThat(Rule.values()).allMatch(rule -> property(rule).isAnnotationPresent(Property.class));
  }

  private static Map<String, TestExecutionResult> run(Rule... rules) {
    return EngineTestKit.engine("jqwik")
        .configurationParameter("jqwik.database", "")
        .selectors(
            Arrays.stream(rules)
                .map(rule -> selectMethod(AnyoneReleases.class, property(rule)))
                .toArray(DiscoverySelector[]::new))
        .execute()
        .testEvents()
        .finished()
        .stream()
        .collect(
            Collectors.toMap(
                event -> event.getTestDescriptor().getDisplayName().replaceFirst("[ _].*", ""),
                event -> event.getRequiredPayload(TestExecutionResult.class)));
  }

  private static Method property(Rule rule) {
    return Arrays.stream(LockProviderTck.class.getMethods())
        .filter(method -> method.getName().startsWith(rule + "_"))
        .findFirst()
        .orElseThrow();
  }
}
