package io.github.batonlock.redis.internal.lock;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.util.Collections.nCopies;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.GatedTransport;
import io.github.batonlock.redis.internal.topology.Topology;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RouterTest {
  private static final Endpoint A = new Endpoint("a", 1);
  private static final Endpoint B = new Endpoint("b", 2);
  private static final Long DONE = 1L;
  private static final int PLENTY = 1000;

  private final GatedTransport transport = new GatedTransport();
  private final OneSlot topology = new OneSlot();
  private final GrantDispatcher grants = new GrantDispatcher("", true);
  private final Router router =
      new Router(transport, topology, RedisOptions.defaults().withTimeout(PATIENCE), grants);

  /** Each command as its server's host and its name, such as "a EVAL". */
  private final List<String> sent = new ArrayList<>();

  RouterTest() {
    transport.mayConnect.release(PLENTY);
  }

  @AfterEach
  void close() {
    transport.mayConnect.release(PLENTY);
    router.close();
  }

  @Test
  void aScriptIsSentInFullOnceAndThenByItsHash() {
    script(A, DONE, DONE);

    assertAnswered(run(), A, false);
    assertAnswered(run(), A, false);
    assertThat(sent).containsExactly("a EVAL", "a EVALSHA");
  }

  @Test
  void aScriptThatTheServerHasForgottenIsSentInFullAgain() {
    script(A, DONE, new ErrorReply("NOSCRIPT No matching script"), DONE);
    run();

    assertAnswered(run(), A, false);
    assertThat(sent).containsExactly("a EVAL", "a EVALSHA", "a EVAL");
  }

  @Test
  void movedRedirectsThisCallAndLaterOnes() {
    script(A, new ErrorReply("MOVED 7 b:2"));
    script(B, DONE, DONE);

    assertAnswered(run(), B, false);
    assertAnswered(run(), B, false);
    assertThat(sent).containsExactly("a EVAL", "b EVAL", "b EVALSHA");
  }

  @Test
  void aRedirectWithoutAHostStaysOnTheSameHost() {
    Endpoint otherPort = new Endpoint("a", 2);
    script(A, new ErrorReply("MOVED 7 :2"));
    script(otherPort, DONE);

    assertAnswered(run(), otherPort, false);
  }

  @Test
  void movedToAnUnknownHostGoesByTheMap() {
    script(A, new ErrorReply("MOVED 7 ?:2"));
    script(B, DONE);
    topology.afterRefresh = B;

    assertAnswered(run(), B, false);
  }

  @Test
  void movedToAHostThatTheMapLacksTooIsAnOutage() {
    script(A, new ErrorReply("MOVED 7 ?:2"));
    script(new Endpoint("a", 2), DONE);

    assertThatThrownBy(this::run)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("MOVED 7 ?:2");
  }

  @Test
  void askAtAnUnknownHostWaitsForTheMoveToEnd() {
    script(A, new ErrorReply("ASK 7 ?:2"), new ErrorReply("MOVED 7 ?:2"));
    script(B, DONE);
    topology.afterRefresh = B;

    assertAnswered(run(), B, false);
    assertThat(sent).containsExactly("a EVAL", "a EVAL", "b EVAL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"MOVED 7 b:2", "MOVED 7 ?:2"})
  void movedTellsAUserWhoDidNotConfigureAClusterToDoSo(String moved) {
    topology.isCluster = false;
    script(A, new ErrorReply(moved));

    assertThatThrownBy(this::run)
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("redis+cluster://");
  }

  @Test
  void askRedirectsOnlyThisCallAndSendsAskingFirst() {
    script(A, new ErrorReply("ASK 7 b:2"), DONE);
    script(B, "OK", DONE);

    assertAnswered(run(), B, false);
    assertAnswered(run(), A, false);
    assertThat(sent).containsExactly("a EVAL", "b ASKING", "b EVAL", "a EVAL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRYAGAIN Multiple keys", "ERR Script tried to access a non local key"})
  void keysThatAreSplitByAMoveAreTriedAgainAtTheSlotsMaster(String error) {
    script(A, new ErrorReply("ASK 7 b:2"), DONE);
    script(B, "OK", new ErrorReply(error));

    assertAnswered(run(), A, false);
    assertThat(sent).containsExactly("a EVAL", "b ASKING", "b EVAL", "a EVAL");
  }

  @Test
  void aMoveThatOutlastsTheDeadlineIsAnOutage() {
    script(A, DONE);
    run(); // Connects, so that the short deadline below does not have to cover that.
    transport.serve(A, command -> new ErrorReply("TRYAGAIN Multiple keys"));

    assertThatThrownBy(() -> run(ReplicaWait.NONE, Duration.ofMillis(50)))
        .isInstanceOf(StoreUnavailableException.class);
  }

  @Test
  void readOnlySendsTheCallToTheNewMaster() {
    script(A, readOnly());
    script(B, DONE);
    topology.afterRefresh = B;

    assertAnswered(run(), B, false);
  }

  @Test
  void readOnlyReconnectsSinceTheSameNameMayLeadToANewMaster() {
    script(A, readOnly(), DONE);

    assertAnswered(run(), A, false);
    assertThat(transport.connects()).isEqualTo(2);
  }

  @Test
  void aSecondReadOnlyFromTheSameAddressIsAnOutage() {
    script(A, readOnly(), readOnly());

    assertThatThrownBy(this::run)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("READONLY");
  }

  @Test
  void aRequestOnAConnectionThatHasDiedIsRepeatedOnANewOne() {
    script(A, DONE, new IOException("reset"), DONE);
    run();

    assertAnswered(run(), A, true);
  }

  @Test
  void aRepeatIsStillReportedAfterARedirect() {
    script(A, DONE, new IOException("reset"), new ErrorReply("MOVED 7 b:2"));
    script(B, DONE);
    run();

    assertAnswered(run(), B, true);
  }

  @Test
  void aRequestWhoseMasterDiesIsRepeatedOnItsSuccessor() {
    script(A, new IOException("reset"));
    script(B, DONE);
    topology.afterRefresh = B;

    assertAnswered(run(), B, true);
  }

  @Test
  void aMasterThatDiesWithoutASuccessorIsAnOutage() {
    script(A, new IOException("reset"));

    assertThatThrownBy(this::run)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("Cannot reach Redis at a:1");
    assertThat(sent).containsExactly("a EVAL");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CLUSTERDOWN The cluster is down",
        "CLUSTERDOWN Hash slot not served",
        "ERR Script attempted to access a slot not served (in GET)",
        "ERR Script attempted to access a slot being trimmed (in GET)",
        "ERR Script attempted to execute a command while the cluster is down (in GET)",
        "ERR Can not execute the command on a stale replica (in GET)",
        "no upstream host", // This and the next are Envoy's.
        "upstream failure"
      })
  void aTransientErrorIsRepeatedOnASuccessor(String error) {
    script(A, new ErrorReply(error));
    script(B, DONE);
    topology.afterRefresh = B;

    assertAnswered(run(), B, true);
  }

  @Test
  void aPermanentErrorIsThrownEvenIfThereIsASuccessor() {
    script(A, new ErrorReply("NOPERM no permissions to run EVAL"));
    script(B, DONE);
    topology.afterRefresh = B;

    assertThatThrownBy(this::run)
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("NOPERM");
  }

  @Test
  void theWaitForReplicasFollowsTheScriptWhereverItGoes() {
    script(A, new ErrorReply("ASK 7 b:2"), 0L);
    script(B, "OK", DONE, 2L);

    assertAnswered(run(new ReplicaWait(2), PATIENCE), B, false);
    assertThat(sent).containsExactly("a EVAL", "a WAIT", "b ASKING", "b EVAL", "b WAIT");
  }

  @Test
  void aFormerMasterIsDisconnectedAndTheWaitersAreWoken() {
    AtomicInteger wakeUps = new AtomicInteger();
    grants.add(
        new WaitQueue.Listener() {
          @Override
          public void granted(long stamp, long fencingToken, Duration lasts) {}

          @Override
          public void wake() {
            wakeUps.incrementAndGet();
          }
        });
    script(A, DONE);
    script(B, DONE);
    run();

    topology.master = B;
    run();

    assertThat(wakeUps).hasValue(1);
    await().until(() -> transport.openConnections() == 1);
  }

  @Test
  void callersDoNotAllConnectAtOnceToASuccessor() throws InterruptedException {
    script(A, DONE);
    run();
    topology.master = B;

    assertThat(attemptsToConnectOfManyCallers()).isLessThanOrEqualTo(2);
  }

  @Test
  void callersDoNotAllConnectAtOnceAfterMoved() throws InterruptedException {
    topology.otherMasters = Set.of(A);
    transport.serve(A, command -> new ErrorReply("MOVED 7 b:2"));
    script(B, DONE);
    run();

    // One caller keeps the connection that works busy. That connection allows a third attempt.
    transport.serve(B, command -> doneAfterASecond());
    assertThat(attemptsToConnectOfManyCallers()).isLessThanOrEqualTo(3);
  }

  @Test
  void callersDoNotAllConnectAtOnceToASuccessorBehindTheSameName() throws InterruptedException {
    script(A, readOnly(), DONE);
    run();

    // As after MOVED, the connection that works allows a third attempt.
    transport.serve(A, command -> doneAfterASecond());
    assertThat(attemptsToConnectOfManyCallers()).isLessThanOrEqualTo(3);
  }

  @Test
  void closingDisconnectsAndRefusesFurtherCalls() {
    script(A, DONE);
    run();

    router.close();

    await().until(() -> transport.openConnections() == 0);
    assertThatThrownBy(this::run).hasMessage("This lock store is closed.");
  }

  /** The server gives these replies in turn. A plain IOException breaks the connection instead. */
  private void script(Endpoint server, Object... replies) {
    Queue<Object> left = new ArrayDeque<>(List.of(replies));
    transport.serve(
        server,
        command -> {
          sent.add(server.host() + " " + command.get(0));
          Object reply = left.remove();
          if (reply.getClass() == IOException.class) {
            throw (IOException) reply;
          }
          return reply;
        });
  }

  /** No attempt ends, and all the callers run out of time. */
  private int attemptsToConnectOfManyCallers() throws InterruptedException {
    topology.afterRefresh = topology.master;
    transport.mayConnect.drainPermits();
    transport.attempts.set(0);
    ExecutorService callers = Executors.newCachedThreadPool();
    callers.invokeAll(nCopies(20, () -> run(ReplicaWait.NONE, Duration.ofMillis(500))));
    callers.shutdown();
    return transport.attempts.get();
  }

  private Router.Result run() {
    return run(ReplicaWait.NONE, PATIENCE);
  }

  private Router.Result run(ReplicaWait wait, Duration limit) {
    return router.run(Script.RELEASE, Keys.of("", "job"), wait, Deadline.after(limit), "owner");
  }

  private static void assertAnswered(Router.Result result, Endpoint by, boolean repeated) {
    assertThat(result.reply()).isEqualTo(DONE);
    assertThat(result.server()).isEqualTo(by);
    assertThat(result.repeated()).as("repeated").isEqualTo(repeated);
  }

  private static Object doneAfterASecond() {
    return new CompletableFuture<>().completeOnTimeout(DONE, 1, SECONDS).join();
  }

  private static ErrorReply readOnly() {
    return new ErrorReply("READONLY You can't write against a read only replica.");
  }

  private static final class OneSlot implements Topology {
    Endpoint master = A;
    Endpoint afterRefresh = A;
    Set<Endpoint> otherMasters = Set.of();
    boolean isCluster = true;

    @Override
    public Endpoint masterOf(int slot, Deadline deadline) {
      return master;
    }

    @Override
    public Set<Endpoint> masters() {
      return Stream.concat(Stream.of(master), otherMasters.stream()).collect(toSet());
    }

    @Override
    public void refresh(Deadline deadline) {
      master = afterRefresh;
    }

    @Override
    public boolean moved(int slot, Endpoint to) {
      master = to;
      return isCluster;
    }
  }
}
