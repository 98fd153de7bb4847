package io.github.batonlock.inmemory;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** A fleet of two nodes that compete for the lock named "job". */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class FleetFixture {
  static final Duration FOREVER = Duration.ofDays(36_500);
  private static final Logger LOG = Logger.getLogger("io.github.batonlock");

  final FakeFleet fleet = new FakeFleet();
  final Locks a = fleet.node();
  final Locks b = fleet.node();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @BeforeEach
  void hideTheWarningsThatTheseTestsProvoke() {
    LOG.setLevel(Level.SEVERE);
  }

  @AfterEach
  void closeFleet() {
    fleet.close();
    threads.shutdownNow();
    LOG.setLevel(null);
  }

  static Lease take(Locks node) {
    return node.lock("job").tryAcquire().orElseThrow();
  }

  <T> Future<T> inBackground(Callable<T> work) {
    return threads.submit(work);
  }

  /** Starts a wait, and returns when it is at the given position in line. */
  Future<Optional<Lease>> waiter(Locks node, Duration wait, int position)
      throws InterruptedException {
    Future<Optional<Lease>> outcome = inBackground(() -> node.lock("job").tryAcquire(wait));
    fleet.awaitWaiters("job", position);
    return outcome;
  }

  /** Exactly this many calls wait now. */
  void assertWaiting(int count) throws InterruptedException {
    fleet.awaitWaiters("job", count, Duration.ZERO);
    assertThatThrownBy(() -> fleet.awaitWaiters("job", count + 1, Duration.ZERO))
        .hasMessageContaining("Waiting: {job=" + count + "}");
  }
}
