package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** An interrupt closes the socket that a virtual thread is using, and would lose Redis's answer. */
@EnabledForJreRange(min = JRE.JAVA_21, disabledReason = "Virtual threads need JDK 21 or later")
class VirtualThreadsTest extends RedisFixture {
  private static final int THREADS = 20;
  private static final int LOCKS_OF_EACH = 10;

  private final RedisServer redis = redis();
  private final FaultProxy proxy = proxyTo(redis);
  private final List<LockStoreException> failures = new CopyOnWriteArrayList<>();

  @OnBothClients
  void interruptsDoNotDisturbASingleTry(ClientKind client) throws Exception {
    assertInterruptsLeaveNothing(
        client, lock -> assertThat(lock.runIfFree(Lease::ensureValid)).isTrue());
  }

  @OnBothClients
  void anInterruptedWaitLeavesNoLockTaken(ClientKind client) throws Exception {
    assertInterruptsLeaveNothing(
        client,
        lock -> {
          try {
            lock.runWhenFree(PATIENCE, Lease::ensureValid);
          } catch (InterruptedException alsoRight) {
            assertThat(alsoRight).hasNoCause();
          }
        });
  }

  private void assertInterruptsLeaveNothing(ClientKind client, Consumer<DistributedLock> use)
      throws Exception {
    LockListener listener =
        new LockListener() {
          @Override
          public void onStoreFailure(String name, LockStoreException failure) {
            failures.add(failure);
          }
        };
    Locks locks = open(client.at(proxy.url() + "?timeout=20s").listener(listener));
    warmUp(locks);
    proxy.addLatency(ofMillis(20));
    List<Future<?>> results = new ArrayList<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      String prefix = "job-" + i + "-";
      FutureTask<?> task =
          new FutureTask<>(
              () ->
                  IntStream.range(0, LOCKS_OF_EACH)
                      .forEach(n -> use.accept(locks.lock(prefix + n))),
              null);
      results.add(task);
      threads.add(startVirtualThread(task));
    }

    await()
        .until(
            () -> {
              threads.forEach(Thread::interrupt);
              return results.stream().allMatch(Future::isDone);
            });

    for (Future<?> task : results) {
      result(task);
    }
    locks.close(); // Waits for the releases that go on in the background.
    assertThat(redis.list("KEYS", "lock:job-*")).isEmpty();
    assertThat(failures).isEmpty();
  }

  /** By reflection, as this is Java 17 bytecode. */
  private static Thread startVirtualThread(Runnable task) throws ReflectiveOperationException {
    return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
  }
}
