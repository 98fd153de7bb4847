package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.sim.Network.only;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static io.github.batonlock.sim.Request.Kind.RENEW;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.internal.Activity;
import io.github.batonlock.sim.Network;
import io.github.batonlock.sim.SimulatedStore;
import io.github.batonlock.sim.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code onLost}, {@code interruptOnLoss} and {@link LockListener}. */
class ListenerTest extends SimulatedTest {
  private final List<String> events = new ArrayList<>();
  private final SimulatedStore watchedClient = client("W");
  private final DistributedLock watched =
      Locks.builder()
          .store(watchedClient)
          .listener(new Thrower())
          .listener(new Recorder())
          .build()
          .lock("job");

  @Test
  void eachLossListenerIsCalledOnceThoughAnotherThrows() {
    Lease lease = take(lock);
    lease.onLost(
        loss -> {
          throw new AssertionError("a bug");
        });
    List<LeaseLostException> losses = lossesOf(lease);
    loseTheLock();
    lease.release();
    world.sleep(ofMinutes(1));

    assertThat(losses).extracting(LeaseLostException::name).containsExactly("job");
    assertThat(log.messages()).anyMatch(message -> message.contains("listener threw"));
  }

  @Test
  void aListenerAddedAfterTheLossIsCalledAtOnce() {
    Lease lease = take(lock);
    loseTheLock();

    assertThat(lossesOf(lease)).extracting(LeaseLostException::reason).containsExactly(GONE);
  }

  @Test
  void aListenerAddedAfterTheReleaseIsNeverCalled() {
    Lease lease = take(lock);
    lease.close();
    List<LeaseLostException> losses = lossesOf(lease);
    world.sleep(ofMinutes(1));

    assertThat(losses).isEmpty();
  }

  @Test
  void aListenerMayReleaseAndAcquireAgain() {
    Lease lease = take(lock);
    List<Lease> next = new ArrayList<>();
    lease.onLost(
        loss -> {
          lease.release();
          next.add(take(lock));
        });
    loseTheLock();

    assertThat(next).singleElement().matches(Lease::isValid);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLossInterruptsTheAcquiringThreadOnlyIfAskedTo(boolean asked) {
    Task<Boolean> holder =
        node.start(
            "holder",
            () -> {
              take(asked ? lock.interruptOnLoss() : lock);
              loseTheLock();
              return Thread.interrupted();
            });

    assertThat(holder.join()).isEqualTo(asked);
  }

  @Test
  void aLossThatTheReleaseFindsInTheStoreInterruptsNobody() {
    Lease lease = take(lock.interruptOnLoss());
    server.delete("job");

    assertThat(lease.release()).isFalse();
    world.sleep(ofMinutes(1));
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void aLossThatTheReleaseFindsOnTheClockInterruptsNobody() {
    Lease lease = take(lock.interruptOnLoss());
    node.pause(ofSeconds(41));
    world.sleep(ofSeconds(40));

    assertThat(lease.release()).isFalse();
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void aLockListenerSeesEachOutcomeWithItsTimeThoughAnotherThrows() throws Exception {
    Lease lease = take(watched);
    assertThat(watched.tryAcquire(ofSeconds(2))).isEmpty();
    world.sleep(ofSeconds(1));
    lease.close();
    lease.close();

    assertThat(events)
        .containsExactly("acquired job after 0 s", "busy job after 2 s", "released job after 3 s");
  }

  @Test
  void aLostLeaseIsNotAlsoReportedAsReleased() {
    Lease lease = take(watched);
    loseTheLock();
    lease.release();

    assertThat(events).containsExactly("acquired job after 0 s", "GONE job after 10 s");
  }

  @Test
  void aLockListenerSeesEachFailedRequestAndNoBusy() {
    watchedClient.network = only(ACQUIRE, Network.DOWN);
    assertThatThrownBy(watched::tryAcquire).isInstanceOf(LockStoreException.class);
    watchedClient.network = only(RENEW, Network.DOWN);
    take(watched);
    world.sleep(ofMillis(10_100));

    String failure = "failed job: Connection refused";
    assertThat(events).containsExactly(failure, "acquired job after 0 s", failure);
  }

  private final class Recorder implements LockListener {
    @Override
    public void onAcquired(String name, Duration waited) {
      add("acquired", name, waited);
    }

    @Override
    public void onBusy(String name, Duration waited) {
      add("busy", name, waited);
    }

    @Override
    public void onReleased(String name, Duration held) {
      add("released", name, held);
    }

    @Override
    public void onLost(String name, Duration held, LeaseLostException loss) {
      add(loss.reason().name(), name, held);
    }

    @Override
    public void onStoreFailure(String name, LockStoreException failure) {
      events.add("failed " + name + ": " + failure.getMessage());
    }

    private void add(String what, String name, Duration time) {
      events.add(what + " " + name + " after " + time.toSeconds() + " s");
    }
  }

  private static final class Thrower implements LockListener {
    @Override
    public void onAcquired(String name, Duration waited) {
      throw new AssertionError("a bug");
    }

    @Override
    public void onLost(String name, Duration held, LeaseLostException loss) {
      throw new IllegalStateException("a bug");
    }
  }

  @Test
  void aWatcherSeesTheWaitersAndTheOldestHold() {
    class Gauges implements LockListener, Activity.Watcher {
      Activity seen;

      @Override
      public void watch(Activity activity) {
        seen = activity;
      }
    }
    Gauges gauges = new Gauges();
    Locks watched = Locks.builder().store(client("W")).listener(gauges).build();
    assertThat(gauges.seen.oldestHold()).isZero();

    Lease oldest = take(watched.lock("first"));
    world.sleep(ofSeconds(4));
    take(watched.lock("second"));
    var unused = watched.lock("second").acquireAsync(ofSeconds(2));
    world.sleep(ofSeconds(1));
    assertThat(gauges.seen.waiters()).isOne();
    assertThat(gauges.seen.oldestHold().toSeconds()).isEqualTo(5);

    oldest.close();
    world.sleep(ofSeconds(2));
    assertThat(gauges.seen.waiters()).isZero();
    assertThat(gauges.seen.oldestHold().toSeconds()).isEqualTo(3);
  }
}
