package io.github.batonlock.sim;

import static io.github.batonlock.sim.Scenario.Kind.FAULTS;
import static io.github.batonlock.sim.Scenario.Kind.MIXED;
import static io.github.batonlock.sim.Scenario.Kind.OVERLOAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Log;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** For a longer sweep: {@code -Dsimulation.seeds=100000}, and {@code -Dsimulation.first}. */
class SimulationTest {
  private static final int FIRST = Integer.getInteger("simulation.first", 1);
  private static final int SEEDS = Integer.getInteger("simulation.seeds", 600);
  private static final int ENOUGH_TO_SEE_EVERYTHING = 200;

  @RegisterExtension final Log log = Log.discarded();

  @Test
  void noRunBreaksAPromise() {
    Map<String, Long> counts = runAll(FAULTS, SEEDS);

    if (SEEDS >= ENOUGH_TO_SEE_EVERYTHING) {
      assertThat(counts.get("grants")).isGreaterThan(5L * SEEDS);
      assertThat(counts.get("grants by hand-over")).isGreaterThan(SEEDS / 2);
      assertThat(counts.get("renewal batches")).isGreaterThan(SEEDS);
      assertThat(counts)
          .containsKeys(
              "losses, GONE",
              "losses, NOT_RENEWED",
              "losses, HOLD_AT_MOST",
              "nodes with a crowd",
              "interrupts",
              "cancellations",
              "confirmations",
              "hand-overs passed on");
      assertThat(counts.get("leases that reached no caller")).isPositive();
    }
  }

  @Test
  void noRunWithSharedLocksGroupsAndElectionsBreaksAPromise() {
    Map<String, Long> counts = runAll(MIXED, (SEEDS + 3) / 4);

    if (SEEDS >= ENOUGH_TO_SEE_EVERYTHING) {
      assertThat(counts.get("grants beside another holder")).isGreaterThan(SEEDS);
      assertThat(counts.get("groups")).isGreaterThan(SEEDS / 4);
      assertThat(counts).containsKeys("terms of office", "leaders that lost their lease");
    }
  }

  @Test
  void workGetsDoneUnderEveryOverload() {
    Map<String, Long> leastShares = new TreeMap<>();
    for (int seed = FIRST; seed < FIRST + Math.max(1, SEEDS * Overload.LOAD_COUNT / 600); seed++) {
      Scenario overload = OVERLOAD.run(seed);
      assertThat(overload.faults()).withFailMessage(overload::report).isEmpty();
      overload.counts().forEach((what, count) -> leastShares.merge(what, count, Math::min));
    }
    System.out.println("The least percent of capacity used: " + leastShares);
  }

  @Test
  void theSameSeedGivesTheSameTrace() {
    for (int seed = 1; seed <= 15; seed++) {
      assertThat(FAULTS.run(seed).report()).isEqualTo(FAULTS.run(seed).report());
      assertThat(MIXED.run(seed).report()).isEqualTo(MIXED.run(seed).report());
    }
  }

  @Test
  void anotherSeedGivesAnotherRun() {
    assertThat(FAULTS.run(1).counts()).isNotEqualTo(FAULTS.run(2).counts());
  }

  private static Map<String, Long> runAll(Scenario.Kind kind, int seeds) {
    Map<String, Long> counts = new TreeMap<>();
    for (int seed = FIRST; seed < FIRST + seeds; seed++) {
      Scenario simulation = kind.run(seed);
      assertThat(simulation.faults()).withFailMessage(simulation::report).isEmpty();
      simulation.counts().forEach((what, count) -> counts.merge(what, count, Long::sum));
    }
    System.out.println(seeds + " simulated runs, " + kind + ": " + counts);
    return counts;
  }
}
