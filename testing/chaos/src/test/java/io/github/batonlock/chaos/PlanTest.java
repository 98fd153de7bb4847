package io.github.batonlock.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlanTest {
  @Test
  void theSeedDecidesTheFaults() {
    assertThat(deck(Topology.CLUSTER, 1))
        .isEqualTo(deck(Topology.CLUSTER, 1))
        .isNotEqualTo(deck(Topology.CLUSTER, 2));
  }

  @Test
  void oneDeckOnEachTopologyHasEveryKindOfFault() {
    for (long seed = 0; seed < 20; seed++) {
      long chosen = seed;
      assertThat(Arrays.stream(Topology.values()).flatMap(each -> deck(each, chosen).stream()))
          .extracting(Fault::kind)
          .contains(Fault.Kind.values());
    }
  }

  private static List<Fault> deck(Topology topology, long seed) {
    return Stream.generate(new Plan(topology, 4, seed)::next).limit(Plan.DECK).toList();
  }
}
