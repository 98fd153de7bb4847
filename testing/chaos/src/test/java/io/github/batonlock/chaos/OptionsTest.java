package io.github.batonlock.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  @Test
  void byDefaultEachTopologyGetsOneDeck() {
    Options options = Options.parse();
    assertThat(options.topologies().stream().map(options::faultsOn)).hasSize(8).containsOnly(24);
  }

  @Test
  void faultsAndTimeAreSharedAmongTheTopologies() {
    Options options = Options.parse("--faults", "1000", "--seconds=60", "--topology=redis");
    assertThat(options.topologies().stream().map(options::faultsOn)).containsExactly(333, 333, 334);
    assertThat(options.timeOnEach()).isEqualTo(Duration.ofSeconds(20));
  }

  @Test
  void sqlStandsForBothDatabases() {
    assertThat(Options.parse("--topology", "sql,mariadb").topologies())
        .containsExactly(Topology.POSTGRESQL, Topology.MARIADB);
  }

  @Test
  void oldNodesJoinOnRedisAlone() {
    Options options = Options.parse("--old-nodes", "--topology", "TLS-Cluster,mariadb");
    assertThat(options.workersOn(Topology.TLS_CLUSTER))
        .hasSize(6)
        .endsWith(Worker.Kind.OLD, Worker.Kind.OLD);
    assertThat(options.workersOn(Topology.MARIADB)).containsOnly(Worker.Kind.CURRENT);
  }

  @Test
  void caseAndSpacesMakeNoDifference() {
    assertThat(Options.parse("--Seed", " 7 ", "--topology=Cluster, SENTINEL"))
        .isEqualTo(Options.parse("--seed", "7", "--topology", "cluster,sentinel"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --faults 0                 | --faults is 1 to 100000, not 0
          --seconds 86401            | --seconds is 1 to 86400
          --seconds 1m               | --seconds takes a whole number
          --seed                     | --seed needs a value
          --seed 1 --seed 2          | --seed is given twice
          --topology ring            | Use redis, tls, sql, all, or one of [standalone,
          --calm-every 0             | --calm-every is 1 to 100000, not 0
          --fault 5                  | Unknown argument
          --broken=false             | Unknown argument
          --broken --faults 5        | --broken does not go with --faults
          --check no-such-folder     | has no run.history
          """)
  void aBadArgumentIsRefusedWithItsCause(String line, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Options.parse(line.split(" ")))
        .withMessageContaining(message);
  }
}
