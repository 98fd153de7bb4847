package io.github.batonlock.tck.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.runner.Diagnosis;
import io.github.batonlock.tck.internal.runner.RuleScheduler;
import io.github.batonlock.tck.internal.runner.Verdict;
import io.github.batonlock.tck.stores.RefusalRestartsLease;
import io.github.batonlock.tck.stores.TableStore;
import io.github.batonlock.tck.stores.TableStore.Table;
import io.github.batonlock.tck.stores.TestProvider;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** One mistake fails one rule. The other rules that run into it point to that one. */
class DiagnosisTest {
  private final ExpectedVerdicts verdicts = new ExpectedVerdicts();

  @TestFactory
  List<DynamicTest> oneMistakeFailsOneRule() {
    blames(
        Rule.S7,
        "a token that restarts",
        List.of(Rule.S1, Rule.P1, Rule.P2, Rule.M2, Rule.L2),
        table ->
            new TableStore(table) {
              @Override
              protected long nextToken(String name) {
                return 1;
              }
            });
    blames(
        Rule.S6, "a refusal that restarts the lease", List.of(Rule.P3), RefusalRestartsLease::new);
    blames(
        Rule.P3,
        "a lock that never lapses",
        List.of(Rule.S6),
        table ->
            new TableStore(table) {
              @Override
              protected Row live(String name) {
                return table.rows.get(name);
              }
            });
    blames(
        Rule.S1,
        "a table in each client",
        List.of(Rule.P2, Rule.S7, Rule.P3),
        table -> new TableStore(new Table()));
    blames(
        Rule.P2,
        "a release that throws",
        List.of(Rule.S1, Rule.L3),
        table ->
            new TableStore(table) {
              @Override
              public boolean release(String name, String owner) {
                throw new LockStoreException("Syntax error", null);
              }
            });
    blames(
        Rule.P1,
        "a store that does not open",
        List.of(Rule.S1, Rule.L1),
        table -> {
          throw new LockStoreException("Wrong password", null);
        });
    return verdicts.tests();
  }

  private void blames(
      Rule culprit, String mistake, List<Rule> others, Function<Table, LockStore> stores) {
    String url = TestProvider.serve(stores);
    verdicts.expect(
        culprit + " alone fails for " + mistake,
        () -> {
          try (RuleScheduler scheduler =
              new RuleScheduler(ExpectedVerdicts.provider(url, 0), RuleChecks::check)) {
            Diagnosis diagnosis = new Diagnosis(scheduler);
            for (Rule other : others) {
              assertThat(diagnosis.verdict(other, 1).detail())
                  .as(other.name())
                  .startsWith("mend " + culprit + " first");
            }
            assertThat(diagnosis.unreported()).containsOnlyKeys(culprit);
            Verdict verdict = diagnosis.verdict(culprit, 1);
            assertThat(diagnosis.unreported()).isEmpty();
            return verdict;
          }
        },
        verdict -> assertThat(verdict.status()).isEqualTo(Verdict.Status.FAIL));
  }
}
