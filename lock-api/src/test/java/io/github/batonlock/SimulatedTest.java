package io.github.batonlock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.batonlock.LeaseLostException.Reason;
import io.github.batonlock.sim.Server;
import io.github.batonlock.sim.SimulatedProcess;
import io.github.batonlock.sim.SimulatedStore;
import io.github.batonlock.sim.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The setting for tests in virtual time: a node with the default lease of 30 s, a rival on another
 * node, a round trip of 1 ms and a store timeout of 2 s.
 */
abstract class SimulatedTest {
  @RegisterExtension final Log log = Log.captured();

  final World world = new World(1);
  final Server server = new Server(world, 0);
  final SimulatedStore client = client("A");
  final SimulatedProcess node = client.node;
  final Locks locks = open(client);
  final DistributedLock lock = locks.lock("job");
  final DistributedLock rival = open(client("R")).lock("job");

  @AfterEach
  void endTheWorld() {
    Thread.interrupted();
    world.close();
  }

  final SimulatedStore client(String name) {
    return new SimulatedStore(new SimulatedProcess(world, name), server);
  }

  static Locks open(SimulatedStore client) {
    return Locks.builder().store(client).build();
  }

  static Lease take(DistributedLock lock) {
    return lock.tryAcquire().orElseThrow();
  }

  Duration now() {
    return Duration.ofNanos(world.now());
  }

  /** Up to the time that threads take to wake. */
  void assertTimeIs(Duration time) {
    assertThat(now()).isBetween(time, time.plusMillis(2));
  }

  Duration remaining() {
    return server.holder("job").flatMap(Holder::remaining).orElseThrow();
  }

  boolean isTaken() {
    return server.holder("job").isPresent();
  }

  /** Makes the store forget the lock, and lets its holder's next renewal find out. */
  void loseTheLock() {
    server.delete("job");
    world.sleep(Duration.ofSeconds(11));
  }

  /** Fills as the lease's listener is called. */
  static List<LeaseLostException> lossesOf(Lease lease) {
    List<LeaseLostException> losses = new ArrayList<>();
    lease.onLost(losses::add);
    return losses;
  }

  static void assertLost(Reason reason, ThrowingCallable call) {
    assertThat(catchThrowable(call))
        .isInstanceOfSatisfying(
            LeaseLostException.class, loss -> assertThat(loss.reason()).isEqualTo(reason));
  }
}
