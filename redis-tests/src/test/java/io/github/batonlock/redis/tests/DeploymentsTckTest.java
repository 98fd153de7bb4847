package io.github.batonlock.redis.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.ChildProcess;
import io.github.batonlock.tck.Verify;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The whole kit on every deployment with every client, each run in a JVM of its own. */
@Tag("slow")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class DeploymentsTckTest extends RedisFixture {
  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("io.github.batonlock.redis.tests.DeploymentsTest#combinations")
  void everyRuleHolds(Deployment deployment, Client client) throws Exception {
    String url = closing(deployment.start(client)).url();
    ProcessBuilder verify =
        ChildProcess.java(
            List.of(),
            Verify.class,
            url,
            "--provider=" + client.provider(),
            "--slack=0",
            "--timeout=2s");

    Process kit = closing(ChildProcess.start(verify.redirectErrorStream(true))).process();
    String report = new String(kit.getInputStream().readAllBytes(), UTF_8);

    assertThat(kit.waitFor()).as("%s %s%n%s", deployment, client, report).isZero();
    assertThat(report).contains("S1 PASS", "P1 PASS", "L4 PASS", "Q1 PASS", "I1 PASS", "B1 PASS");
    // The network rules need one host and port, for the kit's proxy to stand in for.
    if (!url.matches("\\w+\\+.*")) {
      assertThat(report).doesNotContain(" N/A ");
    }
  }
}
