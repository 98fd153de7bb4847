package io.github.batonlock.tck.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.StoreClient;
import io.github.batonlock.tck.internal.runner.Verdict;
import io.github.batonlock.tck.stores.TableStore;
import io.github.batonlock.tck.stores.TestProvider;
import java.time.ZoneId;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ScenariosTest {
  @Test
  void aScenarioThatNeverProvesAnythingGetsLongerTimesAndThenFailsTheRun() {
    List<Long> stretches = new CopyOnWriteArrayList<>();

    Verdict verdict =
        play(
            play -> {
              stretches.add(play.stretched(1));
              throw Finding.inconclusive("a lease ran out between two calls");
            });

    assertThat(stretches).containsExactly(1L, 2L, 4L, 8L, 16L, 32L, 32L);
    assertThat(verdict.failsTheRun()).isTrue();
    assertThat(verdict.detail())
        .contains("7 tries", "a lease ran out between two calls", "too slow");
  }

  @Test
  void aScenarioThatOnlyNeedsMoreTimePasses() {
    Verdict verdict =
        play(
            play -> {
              if (play.tick < 4000) {
                throw Finding.inconclusive("a lease ran out between two calls");
              }
            });

    assertThat(verdict.status()).isEqualTo(Verdict.Status.PASS);
  }

  @Test
  void onlyTheClientAbroadSeesItsTimeZoneAndTheDefaultIsPutBack() {
    TimeZone home = TimeZone.getDefault();
    List<Object> seen = new CopyOnWriteArrayList<>();

    play(
        play -> {
          StoreClient abroad = ThreadTimeZone.open(play, "abroad", "GMT+12:34");
          seen.add(CompletableFuture.supplyAsync(ZoneId::systemDefault, abroad.thread()).join());
          seen.add(ZoneId.systemDefault());
          seen.add(TimeZone.getDefault());
        });

    assertThat(seen).containsExactly(ZoneId.of("GMT+12:34"), home.toZoneId(), home);
    // Unlike getDefault(), a calendar is given the very object that is the default.
    assertThat(new GregorianCalendar().toString()).doesNotContain("ThreadTimeZone");
  }

  private static Verdict play(Scenario scenario) {
    return RuleRun.judge(
        Rule.S1,
        ExpectedVerdicts.provider(TestProvider.serve(TableStore::new), 0),
        1,
        run -> run.play(scenario));
  }
}
