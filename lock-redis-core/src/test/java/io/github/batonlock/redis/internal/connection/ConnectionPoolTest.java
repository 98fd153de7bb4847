package io.github.batonlock.redis.internal.connection;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ConnectionPoolTest {
  private static final List<String[]> PING = List.<String[]>of(new String[] {"PING"});
  private static final Endpoint SERVER = new Endpoint("scripted", 1);
  private static final int PLENTY = 1000;

  private final Semaphore mayAnswer = new Semaphore(0);
  private final GatedTransport transport = new GatedTransport();
  private final ConnectionPool pool =
      new ConnectionPool(transport, SERVER, RedisOptions.defaults().withTimeout(PATIENCE));
  private final ExecutorService callers = Executors.newCachedThreadPool();

  ConnectionPoolTest() {
    serve();
  }

  @AfterEach
  void end() {
    transport.mayConnect.release(PLENTY);
    mayAnswer.release(PLENTY);
    callers.shutdown();
  }

  @Test
  void aServerThatIsSlowToConnectGetsTwoAttemptsHoweverManyCall() {
    failOnce();
    for (int round = 0; round < 3; round++) {
      assertThat(call(28, Duration.ofMillis(100)))
          .allSatisfy(
              reply ->
                  assertThat(reply)
                      .failsWithin(PATIENCE)
                      .withThrowableOfType(ExecutionException.class)
                      .withCauseInstanceOf(SocketTimeoutException.class));
    }

    await().until(() -> transport.attempts.get() >= 2);
    assertThat(transport.attempts).hasValue(2);
  }

  @Test
  void theFirstConnectionServesAllWhoWait() {
    failOnce();
    mayAnswer.release(PLENTY);
    List<Future<Object>> replies = call(28, PATIENCE);
    await().until(() -> transport.attempts.get() >= 2);

    transport.mayConnect.release();

    // One working connection lets a third caller connect.
    await().until(() -> replies.stream().filter(Future::isDone).count() >= 25);
  }

  @Test
  void aHolderDoesNotWaitForTheAttemptsOfOthers() {
    failOnce();
    var unused = call(28, PATIENCE);
    await().until(() -> transport.attempts.get() >= 2);

    var release = callers.submit(() -> pool.exchange(PING, Deadline.after(PATIENCE), true));

    await().until(() -> transport.attempts.get() == 3);
    assertThat(release).isNotDone();
  }

  @Test
  void eachConnectionThatAnswersLetsOneMoreCallerConnect() {
    failOnce();
    transport.mayConnect.release(PLENTY);
    var unused = call(28, PATIENCE);
    await().until(() -> mayAnswer.getQueueLength() == 2);

    mayAnswer.release(); // Its connection goes to the next caller, and two more may connect.

    await().until(() -> mayAnswer.getQueueLength() == 4);
    assertThat(transport.attempts).hasValue(4);
  }

  @Test
  void withNoFailureAllConnectAtOnce() {
    var unused = call(28, PATIENCE);

    await().until(() -> transport.attempts.get() == 28);
  }

  @Test
  void aCallThatFailsOnAConnectionThatWorkedDropsTheOthers() {
    openFiveConnections();
    transport.mayConnect.release();
    transport.takeDown(SERVER);

    assertThatIOException().isThrownBy(() -> pool.exchange(PING, Deadline.after(PATIENCE), false));

    await().until(() -> transport.openConnections() == 0);
  }

  @Test
  void aCallThatSucceedsOnItsSecondTryCountsAsAFailure() throws IOException {
    openFiveConnections();
    transport.mayConnect.release();
    transport.serve(
        SERVER,
        command -> {
          serve();
          mayAnswer.release();
          throw new SocketException("Connection reset");
        });

    assertThat(pool.exchange(PING, Deadline.after(PATIENCE), false).repeated()).isTrue();

    await().until(() -> transport.openConnections() == 1);
    transport.attempts.set(0);
    List<Future<Object>> replies = call(28, Duration.ofSeconds(1));
    await().until(() -> replies.stream().filter(Future::isDone).count() == 27);
    assertThat(transport.attempts).hasValueLessThanOrEqualTo(3);
  }

  private void openFiveConnections() {
    transport.mayConnect.release(5);
    List<Future<Object>> replies = call(5, PATIENCE);
    await().until(() -> mayAnswer.getQueueLength() == 5);
    mayAnswer.release(5);
    await().until(() -> replies.stream().allMatch(Future::isDone));
  }

  private void serve() {
    transport.serve(
        SERVER,
        command -> {
          mayAnswer.acquireUninterruptibly();
          return "PONG";
        });
  }

  private void failOnce() {
    transport.takeDown(SERVER);
    transport.mayConnect.release();
    assertThatIOException().isThrownBy(() -> pool.exchange(PING, Deadline.after(PATIENCE), false));
    transport.attempts.set(0);
    serve();
  }

  private List<Future<Object>> call(int count, Duration time) {
    return Stream.generate(
            () ->
                callers.submit(() -> pool.exchange(PING, Deadline.after(time), false).all().get(0)))
        .limit(count)
        .toList();
  }
}
