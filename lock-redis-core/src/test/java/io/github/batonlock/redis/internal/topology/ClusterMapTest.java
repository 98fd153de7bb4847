package io.github.batonlock.redis.internal.topology;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.ScriptedTransport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClusterMapTest {
  private static final Endpoint A = new Endpoint("a", 1);
  private static final Endpoint B = new Endpoint("b", 2);
  private static final Endpoint REPLICA = new Endpoint("replica", 3);
  private static final Endpoint UNKNOWN = new Endpoint("?", 4);
  private static final int LAST_SLOT = Slots.COUNT - 1;
  private static final Duration NEVER = Duration.ofDays(1);

  private final ScriptedTransport transport = new ScriptedTransport();
  private volatile Supplier<List<Endpoint>> seeds = () -> List.of(A);
  private ClusterMap map;

  @AfterEach
  void close() {
    map.close();
  }

  @Test
  void eachSlotBelongsToTheMasterOfItsRange() {
    reports(A, range(0, 99, A, REPLICA), range(100, LAST_SLOT, B));
    start(NEVER);

    assertThat(IntStream.of(0, 99, 100, LAST_SLOT).mapToObj(this::masterOf))
        .containsExactly(A, A, B, B);
    assertThat(map.masters()).containsExactlyInAnyOrder(A, B);
  }

  @Test
  void aNodeWithoutAHostIsOnTheHostThatWasAsked() {
    reports(A, range(0, 0, new Endpoint("", 7)), List.of(1L, 1L, Arrays.asList(null, 8L)));
    start(NEVER);

    assertThat(map.masters()).containsExactlyInAnyOrder(new Endpoint("a", 7), new Endpoint("a", 8));
  }

  @Test
  void aMasterWhoseHostIsUnknownIsAnOutageForItsSlotsAlone() {
    reports(A, range(0, 0, UNKNOWN, REPLICA), range(1, LAST_SLOT, A, UNKNOWN));
    start(NEVER);

    assertThat(map.masters()).containsExactly(A);
    assertThatThrownBy(() -> masterOf(0))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("cluster-announce-hostname");

    reports(A, everySlot(B));
    reports(REPLICA, everySlot(B));
    assertThat(masterOf(0)).isEqualTo(B);
  }

  @Test
  void aMasterWhoseHostIsUnknownIsFoundByTheAddressInItsDetails() {
    reports(A, List.of(0L, 0L, List.of("?", 2L, "id", List.of("hostname", "", "ip", "b"))));
    start(NEVER);

    assertThat(masterOf(0)).isEqualTo(B);
  }

  @Test
  void seedsThatAreDownOrKnowNoSlotsArePassedOver() {
    // Seeds are tried in random order, so the useless ones are many.
    List<Endpoint> all = new ArrayList<>(List.of(A));
    for (int port = 1; port <= 20; port++) {
      all.add(new Endpoint("down", port));
      all.add(new Endpoint("empty", port));
      reports(new Endpoint("empty", port));
    }
    seeds = () -> all;
    reports(A, everySlot(A));

    start(NEVER);

    assertThat(map.masters()).containsExactly(A);
  }

  @Test
  void aReplicaThatIsNoSeedReportsTheFailover() {
    reports(A, everySlot(A, REPLICA));
    start(NEVER);

    transport.takeDown(A);
    reports(REPLICA, everySlot(REPLICA));
    refresh();

    assertThat(masterOf(0)).isEqualTo(REPLICA);
  }

  @Test
  void theSeedsAreAskedAgainWhenEveryKnownNodeHasGone() {
    reports(A, everySlot(A));
    start(NEVER);

    transport.takeDown(A);
    reports(B, everySlot(B));
    seeds = () -> List.of(B);
    refresh();

    assertThat(masterOf(0)).isEqualTo(B);
  }

  @Test
  void aRefreshDoesNotTrustTheNodeThatWasAskedLast() {
    reports(A, everySlot(B)); // A still answers, but has been cut off from the cluster.
    start(NEVER);

    reports(B, everySlot(REPLICA));
    reports(REPLICA, everySlot(REPLICA));
    refresh();

    assertThat(masterOf(0)).isEqualTo(REPLICA);
  }

  @Test
  void aRedirectChangesItsSlotEvenWhileNoNodeAnswers() {
    reports(A, everySlot(A));
    start(NEVER);
    transport.takeDown(A);
    refresh();

    assertThat(map.moved(7, B)).isTrue();

    assertThat(masterOf(7)).isEqualTo(B);
    assertThat(masterOf(8)).isEqualTo(A);
  }

  @Test
  void aRedirectHasTheWholeMapReadAgain() {
    reports(A, everySlot(A));
    start(NEVER);

    reports(A, everySlot(B));
    map.moved(7, B);

    await().until(() -> masterOf(LAST_SLOT).equals(B));
  }

  @Test
  void pollingFindsAChangeThatNobodyReported() {
    reports(A, everySlot(A));
    start(Duration.ofMillis(1));

    reports(A, everySlot(B));

    await().until(() -> masterOf(0).equals(B));
  }

  @Test
  void aSlotWithoutAMasterIsAnOutageUntilItHasOne() {
    reports(A, range(0, 99, A));
    start(NEVER);

    assertThatThrownBy(() -> masterOf(100))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessage("No node of the cluster serves this slot.");

    reports(A, everySlot(A));
    assertThat(masterOf(100)).isEqualTo(A);
  }

  @Test
  void aServerThatIsNoClusterIsAnErrorAndNotAnOutage() {
    transport.serve(A, command -> new ErrorReply("ERR This instance has cluster support disabled"));
    start(NEVER);

    assertThatThrownBy(() -> masterOf(0))
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("cluster support disabled");
  }

  @Test
  void aClientThatCannotNameItsSeedsIsAnOutage() {
    seeds =
        () -> {
          throw new IllegalStateException("no partitions");
        };
    start(NEVER);

    assertThatThrownBy(() -> masterOf(0))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("no partitions");
  }

  @Test
  void closingEndsTheConnection() {
    reports(A, everySlot(A));
    start(NEVER);

    map.close();

    await().until(() -> transport.openConnections() == 0);
  }

  /** Returns when the cluster has been asked. */
  private void start(Duration pollEvery) {
    map = new ClusterMap(transport, () -> seeds.get(), PATIENCE, pollEvery);
    refresh();
  }

  private void refresh() {
    map.refresh(Deadline.after(PATIENCE));
  }

  private Endpoint masterOf(int slot) {
    return map.masterOf(slot, Deadline.after(PATIENCE));
  }

  private void reports(Endpoint node, Object... ranges) {
    transport.serve(node, clusterSlots -> List.of(ranges));
  }

  private static Object everySlot(Endpoint... masterAndReplicas) {
    return range(0, LAST_SLOT, masterAndReplicas);
  }

  private static Object range(long first, long last, Endpoint... masterAndReplicas) {
    List<Object> range = new ArrayList<>(List.of(first, last));
    for (Endpoint server : masterAndReplicas) {
      range.add(List.of(server.host(), (long) server.port()));
    }
    return range;
  }
}
