package io.github.batonlock.redis.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.tck.VerifyInProcess;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The whole kit on every deployment with every client. */
@Tag("slow")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class DeploymentsTckTest extends RedisFixture {
  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("io.github.batonlock.redis.tests.DeploymentsTest#combinations")
  void everyRuleHolds(Deployment deployment, ClientKind client) throws Exception {
    String url = closing(deployment.start(client)).url();
    // On a busy machine, loading a client takes long enough for the kit to call it a hang.
    client.at(url).build().close();

    // Here the kit's open also builds the application's client, which has timeouts of its own.
    String timeout = client.name().startsWith("OWN") ? "--timeout=5s" : "--timeout=2s";
    VerifyInProcess kit =
        VerifyInProcess.run(url, "--provider=" + client.provider(), "--slack=0", timeout);

    System.out.printf("%s %s: %s", deployment, client, kit.report());
    assertThat(kit.status()).as("%s %s%n%s", deployment, client, kit.report()).isZero();
    assertThat(kit.report())
        .contains("S1 PASS", "L4 PASS", "Q1 PASS", "I1 PASS", "I2 PASS", "B1 PASS", "H1 PASS");
    // The network rules need one host and port, for the kit's proxy to stand in for.
    if (!url.matches("\\w+\\+.*")) {
      assertThat(kit.report()).doesNotContainPattern("N\\d N/A");
    }
  }
}
