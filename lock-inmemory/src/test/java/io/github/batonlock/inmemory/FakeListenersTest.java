package io.github.batonlock.inmemory;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Lease;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whatever a listener does, the fleet's calls return. */
class FakeListenersTest extends FleetFixture {
  @Test
  void aListenerThatBlocksOrThrowsHoldsUpNeitherTheJumpNorOtherListeners() {
    Semaphore never = new Semaphore(0);
    List<String> told = new ArrayList<>();
    Lease healthy = b.lock("other").tryAcquire().orElseThrow();
    Lease lease = take(a);
    for (int i = 0; i < 100; i++) {
      lease.onLost(loss -> never.acquireUninterruptibly());
    }
    lease.onLost(
        loss -> {
          throw new IllegalStateException("a faulty listener");
        });
    lease.onLost(loss -> told.add(loss.name()));
    fleet.crash(a);
    try {
      fleet.advance(ofHours(1));

      assertThat(told).containsExactly("job");
      assertThat(never.getQueueLength()).isEqualTo(100);
      assertThat(healthy.isValid()).isTrue();
    } finally {
      never.release(100);
    }
  }

  @Test
  @Tag("long")
  void aListenerThatIsStuckInIoIsLeftToItselfToo() throws Exception {
    Pipe pipe = Pipe.open();
    CompletableFuture<Integer> read = new CompletableFuture<>();
    take(a)
        .onLost(
            loss -> {
              try (Pipe.SourceChannel source = pipe.source()) {
                read.complete(source.read(ByteBuffer.allocate(1)));
              } catch (IOException e) {
                read.completeExceptionally(e);
              }
            });

    fleet.lose("job");

    assertThat(read).isNotDone();
    pipe.sink().close();
    assertThat(read.get()).isEqualTo(-1);
  }

  @Test
  void aListenerThatWaitsForTheCallerGoesOnAfterTheCall() throws Exception {
    CompletableFuture<Void> returned = new CompletableFuture<>();
    CompletableFuture<Lease> retaken = new CompletableFuture<>();
    take(a)
        .onLost(
            loss -> {
              returned.join();
              fleet.advance(ofMinutes(1));
              retaken.complete(take(a));
            });

    fleet.lose("job");
    returned.complete(null);

    assertThat(retaken.get().isValid()).isTrue();
  }

  @Test
  void whatListenersDoToTheFleetIsDoneWhenTheFirstCallReturns() {
    List<String> told = new ArrayList<>();
    Lease second = b.lock("second").tryAcquire().orElseThrow();
    take(a).onLost(loss -> fleet.lose("second"));
    second.onLost(
        loss -> {
          take(b).onLost(third -> told.add("third"));
          fleet.crash(b);
          fleet.advance(ofMinutes(1));
          b.close();
          told.add("second");
        });

    fleet.lose("job");

    assertThat(told).containsExactly("third", "second");
    assertThat(fleet.held()).isEmpty();
  }

  @Test
  void jumpsMadeByListenersAddToTheOneThatTheyInterrupt() throws Exception {
    b.lock("clock").holdAtLeast(ofHours(10)).acquire().close();
    Lease lease = take(a);
    for (int i = 0; i < 3; i++) {
      lease.onLost(loss -> fleet.advance(ofHours(2)));
    }
    fleet.crash(a);

    fleet.advance(ofHours(1));

    assertThat(fleet.held().get("clock").remaining().orElseThrow())
        .isBetween(ofMinutes(179), ofMinutes(180));
  }

  @Test
  void aListenerThatWaitsForTheLockAgainGetsItWithinTheJump() {
    List<Lease> retaken = new ArrayList<>();
    take(a)
        .onLost(
            loss -> {
              try {
                retaken.add(b.lock("job").acquire());
              } catch (InterruptedException e) {
                throw new AssertionError(e);
              }
            });
    fleet.fail(a);

    fleet.advance(ofHours(1));

    assertThat(retaken).singleElement().matches(Lease::isValid);
  }

  @Test
  void aListenerCanEndTheOutageFromInsideTheWaitThatMetIt() throws Exception {
    LockListener mender =
        new LockListener() {
          @Override
          public void onStoreFailure(String name, LockStoreException failure) {
            fleet.recover();
          }
        };
    Locks node = fleet.node(Locks.builder().listener(mender));
    fleet.fail();
    Lease first = node.lock("job").acquire();

    var wait = waiter(node, FOREVER, 1);
    fleet.fail();
    first.close();
    assertThat(wait.get()).isPresent();
  }

  @Test
  void aListenerCanCloseTheFleet() {
    List<String> closed = new ArrayList<>();
    take(a)
        .onLost(
            loss -> {
              fleet.close();
              closed.add(loss.name());
            });
    fleet.fail();

    fleet.advance(ofHours(1));

    assertThat(closed).containsExactly("job");
  }
}
