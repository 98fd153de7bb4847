package io.github.batonlock.redis.internal.lock;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ScriptedTransport;
import io.github.batonlock.redis.internal.connection.Transport;
import io.github.batonlock.redis.internal.topology.Topology;
import io.github.batonlock.spi.Renewal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** How renewals queue behind a first batch that the test holds up. */
class RenewalPipelineTest {

  private static final Endpoint SERVER = new Endpoint("scripted", 1);

  private final CompletableFuture<Void> gate = new CompletableFuture<>();
  private final List<Integer> batchSizes = new CopyOnWriteArrayList<>();
  private final RenewalPipeline pipeline =
      new RenewalPipeline(
          new Gated(),
          SERVER,
          RedisOptions.defaults().withTimeout(PATIENCE),
          Topology.single(() -> SERVER));

  @AfterEach
  void close() {
    pipeline.close();
  }

  @Test
  void aBacklogGoesInOnePipelineWithoutTheRenewalsThatHaveWaitedTooLong() {
    var first = renew("first", Duration.ofHours(1));
    await().until(() -> batchSizes.size() == 1);
    var stale = renew("stale", Duration.ofMillis(300));
    var second = renew("second", Duration.ofHours(1));
    var third = renew("third", Duration.ofHours(1));

    Deadline.after(Duration.ofMillis(600)).awaitQuietly(gate);
    gate.complete(null);

    assertThat(List.of(first, second, third))
        .allSatisfy(answer -> assertThat(answer).succeedsWithin(PATIENCE).isEqualTo(true));
    assertThat(stale)
        .failsWithin(PATIENCE)
        .withThrowableThat()
        .withCauseInstanceOf(StoreUnavailableException.class);
    assertThat(batchSizes).containsExactly(1, 2);
  }

  private CompletableFuture<Boolean> renew(String name, Duration lease) {
    return pipeline.add(Keys.of("", name), Renewal.of(name, "owner", lease), () -> false);
  }

  /** Notes the size of each batch, and holds it up until the gate opens. */
  private final class Gated extends ScriptedTransport implements Transport.CommandConnection {
    @Override
    public CommandConnection connect(Endpoint server) {
      return this;
    }

    @Override
    public List<Object> exchange(List<String[]> commands, Deadline deadline) {
      batchSizes.add(commands.size());
      gate.join();
      return Collections.nCopies(commands.size(), 1L);
    }

    @Override
    public void close() {}
  }
}
