package io.github.batonlock.tck.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.runner.Verdict;
import io.github.batonlock.tck.stores.SpoiledRenewalStore;
import io.github.batonlock.tck.stores.TestProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModelRulesTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aFailingSequenceShrinksToTheFewPlainStepsThatItNeeds(long seed) {
    Verdict verdict =
        ExpectedVerdicts.verdict(Rule.M1, TestProvider.serve(SpoiledRenewalStore::new), 0, seed);

    assertThat(verdict.detail().lines().filter(line -> line.contains("   client ")))
        .as(verdict.detail())
        .satisfiesExactly(
            step ->
                assertThat(step)
                    .containsPattern("tryAcquire.\"[ab]\", \"[a-z]+\", 300,000 ms. -> granted"),
            step -> assertThat(step).containsPattern("client 1  release.* -> false"),
            step -> assertThat(step).containsPattern("client 1  renew.* -> false"));
  }
}
