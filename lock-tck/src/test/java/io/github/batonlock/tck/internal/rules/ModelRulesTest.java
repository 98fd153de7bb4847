package io.github.batonlock.tck.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.runner.Verdict;
import io.github.batonlock.tck.stores.TableStore;
import io.github.batonlock.tck.stores.TestProvider;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModelRulesTest {
  /**
   * Has a flaw that takes three steps, whatever their timing. Once a name has seen an acquire and
   * then a release, a renewal by an owner who never asked for it returns true.
   */
  private static final class ThreeStepFlaw extends TableStore {
    private static final Map<String, Set<String>> ASKED = new ConcurrentHashMap<>();
    private static final Set<String> RELEASED = ConcurrentHashMap.newKeySet();

    ThreeStepFlaw(Table table) {
      super(table);
    }

    @Override
    public Attempt tryAcquire(String name, String owner, Duration lease) {
      ASKED.computeIfAbsent(name, key -> ConcurrentHashMap.newKeySet()).add(owner);
      return super.tryAcquire(name, owner, lease);
    }

    @Override
    public boolean release(String name, String owner) {
      if (ASKED.containsKey(name)) {
        RELEASED.add(name);
      }
      return super.release(name, owner);
    }

    @Override
    public boolean renew(String name, String owner, Duration lease) {
      return super.renew(name, owner, lease)
          || (RELEASED.contains(name) && !ASKED.get(name).contains(owner));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aFailingSequenceShrinksToTheFewPlainStepsThatItNeeds(long seed) {
    Verdict verdict =
        ExpectedVerdicts.verdict(Rule.M1, TestProvider.serve(ThreeStepFlaw::new), 0, seed);

    assertThat(verdict.detail().lines().filter(line -> line.contains("   client ")))
        .as(verdict.detail())
        .allMatch(
            step -> step.matches(".*client 1  \\w+.\"[ab]\", \"[a-z]+1?\"(, 300,000 ms)?. -> .*"))
        .satisfiesExactly(
            step -> assertThat(step).contains("tryAcquire("),
            step -> assertThat(step).contains("release("),
            step -> assertThat(step).contains("renew(").endsWith("-> true"));
  }
}
