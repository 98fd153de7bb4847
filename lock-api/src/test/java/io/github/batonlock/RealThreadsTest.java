package io.github.batonlock;

import static io.github.batonlock.testing.Eventually.await;
import static io.github.batonlock.testing.Eventually.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.github.batonlock.internal.ReentrantView;
import io.github.batonlock.internal.Servers;
import io.github.batonlock.internal.time.ThreadScheduler;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.lang.ref.WeakReference;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The engine on its own threads and the real clock: what the simulation cannot show. */
@Timeout(120)
class RealThreadsTest {
  @RegisterExtension final Log log = Log.captured();

  private final Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
  private final CompletableFuture<Void> testOver = new CompletableFuture<>();
  private final TrivialStore store = new TrivialStore();

  @AfterEach
  void noThreadIsLeftAfterClose() {
    testOver.complete(null);
    eventually(() -> assertThat(batonThreads()).isEmpty());
  }

  /** Otherwise a task that wakes quickly is reported as one that threw while it led. */
  @Test
  void aClosedElectionHasCeasedToLeadWhenItsTaskIsInterrupted() throws Exception {
    CompletableFuture<Election> election = new CompletableFuture<>();
    CompletableFuture<Void> blocked = new CompletableFuture<>();
    CompletableFuture<Boolean> ledAtTheInterrupt = new CompletableFuture<>();
    // An interrupt closes a channel on the interrupting thread, before it does anything else.
    class Probe extends AbstractInterruptibleChannel {
      void block() {
        begin();
        blocked.complete(null);
        ledAtTheInterrupt.join();
      }

      @Override
      protected void implCloseChannel() {
        ledAtTheInterrupt.complete(election.join().isLeader());
      }
    }
    try (Locks locks = open(store)) {
      election.complete(locks.lock("job").lead(lease -> new Probe().block()));
      blocked.get();

      election.get().close();
    }

    assertThat(ledAtTheInterrupt).isCompletedWithValue(false);
  }

  @Test
  void aThousandOpensAndClosesLeaveNoThread() {
    for (int i = 0; i < 1000; i++) {
      try (Locks locks = open(store)) {
        assertThat(locks.lock("job").runIfFree(Lease::ensureValid)).isTrue();
      }
    }
  }

  @Test
  void aStuckRenewalDoesNotDelayTheLossWhichIsToldOnAListenerThread() throws Exception {
    TrivialStore stuck =
        new TrivialStore() {
          @Override
          public boolean renew(String name, String owner, Duration lease) {
            testOver.join();
            return true;
          }
        };
    Queue<String> toldOn = new ConcurrentLinkedQueue<>();
    LockListener listener =
        new LockListener() {
          @Override
          public void onLost(String name, Duration held, LeaseLostException loss) {
            toldOn.add(Thread.currentThread().getName());
          }
        };
    try (Locks locks = Locks.builder().store(stuck).listener(listener).build()) {
      take(locks, 10, ofMillis(300)); // More than there are renewal threads.

      eventually(() -> assertThat(toldOn).hasSize(10).containsOnly("baton-listener"));
    }
  }

  @Test
  void listenersThatBlockOrThrowDelayNoOther() throws Exception {
    AtomicInteger blocked = new AtomicInteger();
    try (Locks locks = open(store)) {
      for (Lease lease : take(locks, 40, ofMinutes(5))) {
        lease.onLost(
            loss -> {
              throw new AssertionError("a bug");
            });
        lease.onLost(
            loss -> {
              blocked.incrementAndGet();
              testOver.join();
            });
        store.revoke(lease.name());
      }

      eventually(() -> assertThat(blocked).hasValue(40));
    }
  }

  @Test
  void listenersQueuedBehindBlockedOnesStillRunAfterClose() {
    ThreadScheduler scheduler = new ThreadScheduler(SECONDS.toNanos(10), false);
    AtomicInteger started = new AtomicInteger();
    for (int i = 0; i < 20; i++) {
      scheduler.tell(
          () -> {
            started.incrementAndGet();
            testOver.join();
          });
    }
    scheduler.close();
    scheduler.tell(started::incrementAndGet);

    eventually(() -> assertThat(started).hasValue(21));
  }

  @Test
  void aBlockedFailureListenerTakesOneThreadAndDelaysNoLoss() throws Exception {
    TrivialStore cutOff =
        new TrivialStore() {
          @Override
          public boolean renew(String name, String owner, Duration lease) {
            throw new StoreUnavailableException("refused", null);
          }
        };
    AtomicInteger blocked = new AtomicInteger();
    AtomicInteger lost = new AtomicInteger();
    LockListener listener =
        new LockListener() {
          @Override
          public void onStoreFailure(String name, LockStoreException failure) {
            blocked.incrementAndGet();
            testOver.join();
          }

          @Override
          public void onLost(String name, Duration held, LeaseLostException loss) {
            lost.incrementAndGet();
          }
        };
    try (Locks locks = Locks.builder().store(cutOff).listener(listener).build()) {
      take(locks, 300, ofSeconds(2));

      eventually(() -> assertThat(lost).hasValue(300));
      assertThat(blocked).hasValue(1);
    }
  }

  @Test
  void moreStagesThanThereAreThreadsMayBlockOnTheirLeasesFutures() {
    CompletableFuture<Void> attached = new CompletableFuture<>();
    TrivialStore gated =
        new TrivialStore() {
          @Override
          public Attempt tryAcquire(String name, String owner, Duration lease) {
            attached.join(); // So that no stage runs on the test's thread.
            return super.tryAcquire(name, owner, lease);
          }
        };
    CountDownLatch threadsLeft = new CountDownLatch(1024);
    CompletableFuture<Void> allBusy = new CompletableFuture<>();
    AtomicInteger released = new AtomicInteger();
    Consumer<Lease> stage =
        lease -> {
          threadsLeft.countDown();
          allBusy.join();
          lease.confirmAsync().join();
          released.addAndGet(lease.releaseAsync().join() ? 1 : 0);
        };
    try (Locks locks = open(gated)) {
      for (int i = 0; i < 1100; i++) {
        var unused = locks.lock("n" + i).acquireAsync(ofMinutes(1)).thenAccept(stage);
      }
      attached.complete(null);
      eventually(() -> assertThat(threadsLeft.getCount()).isZero());
      eventually(() -> assertThat(log.messages()).anyMatch(m -> m.contains("All 1,024")));

      allBusy.complete(null);

      eventually(() -> assertThat(released).hasValue(1100));
    }
  }

  @Test
  void theLockOfAThreadThatEndedWithoutUnlockingIsGivenUp() throws Exception {
    try (Locks locks = open(store)) {
      DistributedLock lock = locks.lock("job").withLease(ofSeconds(1));
      Thread careless = new Thread(lock.asJdkLock()::lock, "careless");
      careless.start();
      careless.join();

      lock.acquire(ofSeconds(20)).close();

      eventually(() -> assertThat(log.messages()).anyMatch(m -> m.contains("'careless' ended")));
    }
  }

  @Test
  void stuckReleasesAndListenersDelayNoRenewal() {
    ThreadScheduler scheduler = new ThreadScheduler(SECONDS.toNanos(10), false);
    AtomicInteger renewed = new AtomicInteger();
    for (int i = 0; i < 20; i++) {
      scheduler.request(testOver::join);
      scheduler.tell(testOver::join);
    }
    scheduler.renew(renewed::incrementAndGet);

    eventually(() -> assertThat(renewed).hasValue(1));
    scheduler.close();
  }

  @Test
  void manyLeasesAreRenewedByAFewDaemonThreads() throws Exception {
    Set<String> renewed = ConcurrentHashMap.newKeySet();
    TrivialStore counting =
        new TrivialStore() {
          @Override
          public boolean renew(String name, String owner, Duration lease) {
            renewed.add(name);
            return true;
          }
        };
    try (Locks locks = open(counting)) {
      List<Lease> leases = take(locks, 5000, ofSeconds(6));
      eventually(() -> assertThat(renewed).hasSize(5000));

      assertThat(batonThreads()).hasSizeBetween(2, 5).allMatch(Thread::isDaemon);
      leases.forEach(Lease::close);
    }
  }

  @Test
  void quickLeasesStartNoThreadBesidesTheTimer() throws Exception {
    try (Locks locks = open(store)) {
      take(locks, 1000, ofMinutes(5)).forEach(Lease::close);
      assertThat(batonThreads()).extracting(Thread::getName).containsExactly("baton-timer");
    }
  }

  @Test
  void contendingThreadsNeverOverlapAndSeeRisingTokens() throws Exception {
    List<Long> tokens = new ArrayList<>();
    AtomicInteger inside = new AtomicInteger();
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try (Locks locks = open(store)) {
      Callable<Void> section =
          () -> {
            try (Lease lease = locks.lock("job").acquire()) {
              assertThat(inside.incrementAndGet()).isOne();
              tokens.add(lease.fencingToken());
              LockSupport.parkNanos(1); // Gives the others a chance to overlap.
              inside.decrementAndGet();
            }
            return null;
          };
      for (Future<Void> done : threads.invokeAll(Collections.nCopies(500, section))) {
        done.get();
      }
    } finally {
      threads.shutdown();
    }
    assertThat(tokens).hasSize(500).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aLeaseReleasedJustAsItIsLostEndsInExactlyOneWay() throws Exception {
    AtomicInteger told = new AtomicInteger();
    int lost = 0;
    try (Locks locks = open(store)) {
      List<Lease> leases = take(locks, 5000, ofMinutes(5));
      leases.forEach(lease -> lease.onLost(loss -> told.incrementAndGet()));
      Thread loser = new Thread(() -> leases.forEach(lease -> store.revoke(lease.name())));
      loser.start();
      for (Lease lease : leases) {
        lost += lease.release() ? 0 : 1;
      }
      loser.join();
    }

    noThreadIsLeftAfterClose();
    assertThat(told).hasValue(lost);
  }

  @Test
  void aMillionNamesLeaveNothingInTheEngine() throws Exception {
    List<WeakReference<String>> samples = new ArrayList<>();
    try (Locks locks = open(store)) {
      for (int i = 0; i < 1_000_000; i++) {
        useOnce(locks, "name-" + i, i % 10_000 == 0 ? samples : null);
      }

      eventually(
          () -> {
            System.gc();
            assertThat(samples).hasSize(100).allMatch(name -> name.get() == null);
          });
    }
  }

  /** A sampled name also goes through a refusal, a wait, the JDK view and a loss. */
  private void useOnce(Locks locks, String name, List<WeakReference<String>> samples)
      throws InterruptedException {
    DistributedLock lock = locks.lock(name);
    lock.acquire().close();
    if (samples != null) {
      samples.add(new WeakReference<>(name));
      lock.asJdkLock().lock();
      assertThat(lock.tryAcquire(ofMillis(1))).isEmpty();
      store.revoke(name);
      assertThrows(LeaseLostException.class, lock.asJdkLock()::unlock);
    }
  }

  private static Locks open(LockStore store) {
    return Locks.builder().store(store).build();
  }

  private static List<Lease> take(Locks locks, int count, Duration lease)
      throws InterruptedException {
    List<Lease> leases = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      leases.add(locks.lock("n" + i).withLease(lease).acquire());
    }
    return leases;
  }

  private List<Thread> batonThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("baton-") && !threadsBefore.contains(thread))
        .toList();
  }

  @Test
  void anInterruptDoesNotAbandonAGroupsSingleTryThatAnotherThreadSends() {
    Thread caller = Thread.currentThread();
    CompletableFuture<Void> sending = new CompletableFuture<>();
    CompletableFuture<Void> over = new CompletableFuture<>();
    class OneCallerAtOnce extends TrivialStore implements Servers {
      @Override
      public Attempt tryAcquire(String name, String owner, Duration lease) {
        if (name.equals("other")) {
          sending.complete(null);
          over.join();
        } else {
          caller.interrupt();
          await().until(() -> !caller.isInterrupted()); // It has seen the interrupt.
        }
        return super.tryAcquire(name, owner, lease);
      }

      @Override
      public Object serverOf(String name) {
        return this;
      }

      @Override
      public Duration timeout() {
        return Duration.ofMinutes(1);
      }

      @Override
      public int asksAtOnce() {
        return 1;
      }

      @Override
      public <T> Optional<T> ability(Class<T> type) {
        return Optional.of(this).filter(type::isInstance).map(type::cast);
      }
    }
    try (Locks locks = Locks.builder().store(new OneCallerAtOnce()).build()) {
      new Thread(() -> locks.lock("other").tryAcquire().ifPresent(Lease::close)).start();
      sending.join();
      DistributedLock lock = locks.lock("job");

      LeaseGroup taken = ReentrantView.of(lock).acquireAtOnce(LockGroup.of(lock));

      assertThat(Thread.interrupted()).isTrue();
      assertThat(taken.release()).isTrue();
    } finally {
      over.complete(null);
    }
  }
}
