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
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SentinelsTest {
  private static final Endpoint FIRST = new Endpoint("sentinel-1", 1);
  private static final Endpoint SECOND = new Endpoint("sentinel-2", 1);
  private static final Endpoint OLD_MASTER = new Endpoint("old", 1);
  private static final Endpoint NEW_MASTER = new Endpoint("new", 2);
  private static final Duration NEVER = Duration.ofDays(1);

  private final ScriptedTransport transport = new ScriptedTransport();
  private final AtomicLong nanoTime = new AtomicLong();
  private final AtomicInteger subscribes = new AtomicInteger();
  private volatile Object replyToSubscribe = "OK";
  private Sentinels sentinels;

  @AfterEach
  void close() {
    sentinels.close();
  }

  @Test
  void aSwitchMasterMessageFromAnySentinelIsFollowedWithoutWaitingForAPoll() {
    reports(FIRST, OLD_MASTER, 1);
    reports(SECOND, OLD_MASTER, 1);
    start(NEVER);

    reports(SECOND, NEW_MASTER, 2);

    assertThat(announceSwitch(SECOND)).as("subscribers").isOne();
    await().until(() -> master().equals(NEW_MASTER));
  }

  @Test
  void pollingFindsAFailoverWhoseMessageWasLost() {
    reports(FIRST, OLD_MASTER, 1);
    start(Duration.ofMillis(1));

    reports(FIRST, NEW_MASTER, 2);

    await().until(() -> master().equals(NEW_MASTER));
  }

  @Test
  void theHighestEpochWinsWhicheverSentinelHasIt() {
    reports(FIRST, OLD_MASTER, 1);
    reports(SECOND, NEW_MASTER, 2);
    start(NEVER);
    assertThat(sentinels.masters()).containsExactly(NEW_MASTER);

    reports(FIRST, OLD_MASTER, 3);
    refresh();
    assertThat(sentinels.masters()).containsExactly(OLD_MASTER);
  }

  @Test
  void theAnswerOfASentinelThatHasGoneCountsForThirtySeconds() {
    reports(FIRST, OLD_MASTER, 9);
    reports(SECOND, NEW_MASTER, 1);
    start(NEVER);
    transport.takeDown(FIRST);
    refresh();

    nanoTime.set(Duration.ofSeconds(29).toNanos());
    refresh();
    assertThat(master()).isEqualTo(OLD_MASTER);

    nanoTime.set(Duration.ofSeconds(30).toNanos());
    refresh();
    assertThat(master()).isEqualTo(NEW_MASTER);
  }

  @Test
  void aFailoverBetweenTheTwoQuestionsDoesNotGiveTheOldMasterTheNewEpoch() {
    AtomicBoolean failedOver = new AtomicBoolean();
    reports(FIRST, NEW_MASTER, 2);
    transport.serve(
        SECOND,
        command -> {
          if (command.get(0).equals("SUBSCRIBE")) {
            return "OK";
          }
          // Every poll sees a failover happen after its first command.
          boolean after = failedOver.getAndSet(!failedOver.get());
          return after ? answer(command, NEW_MASTER, 3) : answer(command, OLD_MASTER, 1);
        });

    start(NEVER);

    assertThat(master()).isEqualTo(NEW_MASTER);
  }

  static Stream<Object> detailsWithoutAnEpoch() {
    return Stream.of(
        List.of("name", "main", "ip", "old", "port", "1", "flags", "master"),
        List.of(),
        List.of("name", "config-epoch", "port", "1"),
        List.of("config-epoch"),
        List.of("config-epoch", ""),
        Arrays.asList("config-epoch", null),
        "OK",
        new ErrorReply("ERR unknown subcommand 'MASTER'"));
  }

  @ParameterizedTest
  @MethodSource("detailsWithoutAnEpoch")
  void withoutEpochsTheSentinelThatLastChangedItsAnswerWins(Object details) {
    reportsWith(details, FIRST, OLD_MASTER);
    reportsWith(details, SECOND, OLD_MASTER);
    start(NEVER);
    assertThat(master()).isEqualTo(OLD_MASTER);

    reportsWith(details, SECOND, NEW_MASTER);
    refresh();
    assertThat(master()).as("while the first lags").isEqualTo(NEW_MASTER);

    reportsWith(details, FIRST, NEW_MASTER);
    refresh();
    transport.takeDown(FIRST);
    reportsWith(details, SECOND, OLD_MASTER);
    refresh();
    assertThat(master()).as("after the first has gone").isEqualTo(OLD_MASTER);
  }

  @Test
  void withoutEpochsANewClientBelievesMostSentinels() {
    Endpoint third = new Endpoint("sentinel-3", 1);
    reportsWith(List.of(), FIRST, OLD_MASTER);
    reportsWith(List.of(), SECOND, NEW_MASTER);
    reportsWith(List.of(), third, NEW_MASTER);
    sentinels =
        new Sentinels(
            transport, List.of(FIRST, SECOND, third), "main", PATIENCE, NEVER, nanoTime::get);
    refresh();

    assertThat(master()).isEqualTo(NEW_MASTER);
  }

  @Test
  void anAnswerWithAnEpochWinsOverOneWithout() {
    reportsWith(List.of(), FIRST, OLD_MASTER);
    reports(SECOND, NEW_MASTER, 0);
    start(NEVER);

    assertThat(master()).isEqualTo(NEW_MASTER);
  }

  @Test
  void numbersMayComeAsIntegers() {
    reports(FIRST, OLD_MASTER, 1);
    transport.serve(
        SECOND,
        command -> command.contains("MASTER") ? List.of("config-epoch", 2L) : List.of("new", 2L));
    start(NEVER);

    assertThat(master()).isEqualTo(NEW_MASTER);
  }

  @Test
  void anAnswerWithoutAnAddressIsReportedAsSuch() {
    transport.serve(FIRST, command -> List.of("old"));
    transport.serve(SECOND, command -> List.of("old", "no port"));
    start(NEVER);

    assertThatThrownBy(this::master).hasMessageContaining("no address of a master: [old]");
  }

  @Test
  void aSentinelThatIsDownIsPassedOverAndUsedOnceItIsBack() {
    reports(SECOND, OLD_MASTER, 1);
    start(NEVER);
    assertThat(master()).isEqualTo(OLD_MASTER);

    reports(FIRST, NEW_MASTER, 2);
    refresh();
    assertThat(master()).isEqualTo(NEW_MASTER);
  }

  @Test
  void theLastKnownMasterServesWhileAllSentinelsAreDown() {
    reports(FIRST, OLD_MASTER, 1);
    start(NEVER);

    transport.takeDown(FIRST);
    refresh();

    assertThat(master()).isEqualTo(OLD_MASTER);
  }

  @Test
  void noSentinelAtAllIsAnOutage() {
    start(NEVER);

    assertThatThrownBy(this::master)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContainingAll("a sentinel, asked for 'main'", "is down");
  }

  @Test
  void aWrongMasterNameIsReportedRatherThanASentinelThatIsDown() {
    transport.serve(
        SECOND,
        command ->
            command.contains("MASTER")
                ? new ErrorReply("ERR No such master with that name")
                : null);
    start(NEVER);

    assertThatThrownBy(this::master)
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("No such master");
  }

  @Test
  void aSubscriptionThatEndsIsReplaced() {
    reports(FIRST, OLD_MASTER, 1);
    start(NEVER);

    transport.breakSubscriptions();
    refresh();

    assertThat(announceSwitch(FIRST)).isOne();
  }

  @Test
  void aBrokenCommandConnectionReplacesTheSubscriptionTooSinceItMayHaveDiedSilently() {
    reports(FIRST, OLD_MASTER, 1);
    start(NEVER);
    AtomicBoolean broken = new AtomicBoolean();

    transport.serve(
        FIRST,
        command -> {
          if (!broken.getAndSet(true)) {
            throw new IOException("reset");
          }
          return answer(command, OLD_MASTER, 1);
        });
    refresh();

    assertThat(subscribes).hasValue(2);
    assertThat(announceSwitch(FIRST)).isOne();
  }

  @Test
  void aUserWhoMayNotSubscribeTriesOnceAndStillFindsTheMaster() {
    replyToSubscribe = new ErrorReply("NOPERM no permissions to access a channel");
    reports(FIRST, OLD_MASTER, 1);
    start(NEVER);

    refresh();

    assertThat(subscribes).hasValue(1);
    assertThat(master()).isEqualTo(OLD_MASTER);
  }

  @Test
  void aSubscriptionThatMetATransientErrorIsTriedAgain() {
    replyToSubscribe = new ErrorReply("ERR max number of clients reached");
    reports(FIRST, OLD_MASTER, 1);
    start(NEVER);

    replyToSubscribe = "OK";
    refresh();

    assertThat(announceSwitch(FIRST)).isOne();
  }

  @Test
  void closingEndsEveryConnection() {
    reports(FIRST, OLD_MASTER, 1);
    reports(SECOND, OLD_MASTER, 1);
    start(NEVER);

    sentinels.close();

    await().until(() -> transport.openConnections() == 0);
  }

  /** Returns when both sentinels have been asked. */
  private void start(Duration pollEvery) {
    sentinels =
        new Sentinels(
            transport, List.of(FIRST, SECOND), "main", PATIENCE, pollEvery, nanoTime::get);
    refresh();
  }

  private void refresh() {
    sentinels.refresh(Deadline.after(PATIENCE));
  }

  private Endpoint master() {
    return sentinels.masterOf(0, Deadline.after(PATIENCE));
  }

  private int announceSwitch(Endpoint sentinel) {
    return transport.publish(sentinel, "+switch-master", "main old 1 new 2");
  }

  private void reports(Endpoint sentinel, Endpoint master, long epoch) {
    transport.serve(sentinel, command -> answer(command, master, epoch));
  }

  /** {@code details} is the reply to {@code SENTINEL MASTER}. */
  private void reportsWith(Object details, Endpoint sentinel, Endpoint master) {
    transport.serve(
        sentinel, command -> command.contains("MASTER") ? details : answer(command, master, 0));
  }

  private Object answer(List<String> command, Endpoint master, long epoch) {
    return switch (String.join(" ", command)) {
      case "SENTINEL MASTER main" -> List.of("name", "main", "config-epoch", Long.toString(epoch));
      case "SENTINEL GET-MASTER-ADDR-BY-NAME main" ->
          List.of(master.host(), Integer.toString(master.port()));
      case "SUBSCRIBE +switch-master" -> {
        subscribes.incrementAndGet();
        yield replyToSubscribe;
      }
      default -> new ErrorReply("ERR unknown command");
    };
  }
}
