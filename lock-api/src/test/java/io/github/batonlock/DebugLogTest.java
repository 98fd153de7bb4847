package io.github.batonlock;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DebugLogTest extends SimulatedTest {
  private static final Logger LOGGER = Logger.getLogger("io.github.batonlock");

  private final Handler broken =
      new StreamHandler() {
        @Override
        public synchronized void publish(LogRecord entry) {
          throw new IllegalStateException("The disk is full.");
        }
      };

  @BeforeEach
  void turnOn() {
    LOGGER.setLevel(Level.FINE);
  }

  @AfterEach
  void turnOff() {
    LOGGER.setLevel(null);
    LOGGER.removeHandler(broken);
  }

  @Test
  void anAcquireASkipAndAReleaseHaveOneLineEach() {
    Lease lease = node.start("first", () -> take(lock)).join();
    node.start("second", () -> rival.runIfFree(unused -> {})).join();
    world.sleep(ofSeconds(3));
    lease.close();

    assertThat(log.messages())
        .map(line -> line.replaceAll("\\d ms", "N ms"))
        .containsExactly(
            "The thread 'first' acquired 'job' after N ms, with token "
                + lease.fencingToken()
                + ".",
            "The thread 'second' skipped 'job': still busy after N ms.",
            "The thread 'first' released 'job' after 300N ms.");
  }

  @Test
  void aFutureIsLoggedUnderTheThreadThatAskedForIt() {
    node.start("asking", () -> lock.acquireAsync(ofSeconds(1))).join();
    world.sleep(ofSeconds(1));

    assertThat(log.messages())
        .singleElement()
        .asString()
        .startsWith("The thread 'asking' acquired");
  }

  @Test
  void anElectionIsLoggedUnderTheLeadersThread() {
    Election election = lock.lead(lease -> world.sleep(ofSeconds(2)));
    world.sleep(ofSeconds(1));

    assertThat(log.messages()).last().asString().matches("The thread '.*leader-job' leads 'job'.*");
    election.close();
    assertThat(log.messages())
        .last()
        .asString()
        .matches("The thread '.*leader-job' released 'job'.*");
  }

  @Test
  void namesStayText() {
    node.start("two\nlines", () -> take(locks.lock("{0} %s"))).join();

    assertThat(log.messages())
        .singleElement()
        .asString()
        .startsWith("The thread 'two\\u000alines' acquired '{0} %s'");
  }

  @Test
  void nothingIsLoggedByDefault() {
    turnOff();

    lock.runIfFree(lease -> rival.tryAcquire());

    assertThat(log.messages()).isEmpty();
  }

  @Test
  void aReleaseWithinTheMinimumSaysThatTheLockStaysTaken() {
    take(lock.holdAtLeast(ofSeconds(5))).close();

    assertThat(log.messages()).last().asString().matches(".* stays taken for 4\\d{3} ms more.*");
  }

  @Test
  void aLogThatThrowsLeaksNoLease() {
    LockListener failing =
        new LockListener() {
          @Override
          public void onAcquired(String name, Duration waited) {
            throw new IllegalStateException("A bug.");
          }
        };
    Locks listened = Locks.builder().store(client("L")).listener(failing).build();
    LOGGER.addHandler(broken);

    assertThat(listened.lock("job").runIfFree(lease -> {})).isTrue();

    assertThat(isTaken()).isFalse();
  }

  @Test
  void aWarningThatThrowsLeavesNoWaiterBehind() throws Exception {
    Lease own = take(lock);
    LOGGER.addHandler(broken);

    assertThat(lock.tryAcquire(ofSeconds(1))).isEmpty();

    own.close();
    world.sleep(ofSeconds(2));
    assertThat(isTaken()).isFalse();
  }

  @Test
  void aWarningThatThrowsDoesNotStopAClose() {
    Lease open = take(lock);
    LOGGER.addHandler(broken);

    locks.close();

    assertThat(open.release()).isTrue();
  }
}
