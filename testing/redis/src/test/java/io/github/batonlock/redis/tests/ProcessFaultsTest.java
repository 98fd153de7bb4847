package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.Locks;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.RedisServer;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Holders and waiters are killed, frozen or interrupted, or their listeners misbehave. */
class ProcessFaultsTest extends RedisFixture {
  private final RedisServer redis = redis();

  @OnBothClients
  void theWaiterBehindAKilledHolderIsInAsSoonAsTheLeaseEnds(ClientKind client) throws Exception {
    ChildJvm holder = closing(ChildJvm.start(client, redis.url(), "hold", "PT3S", "PT0S"));
    long token = Long.parseLong(holder.answer());
    Future<Lease> waiter = queueFor(open(client, redis.url()).lock("job"), redis);

    holder.close();
    long killed = System.nanoTime();
    Duration left = ofMillis(redis.number("PTTL", "lock:job"));

    assertThat(result(waiter).fencingToken()).isGreaterThan(token);
    assertThat(since(killed)).isBetween(left.minusMillis(2), left.plus(SCHEDULING));
  }

  @OnBothClients
  void aKilledHolderKeepsTheLockForItsWholeMinimum(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url()).lock("job");
    ChildJvm holder = closing(ChildJvm.start(client, redis.url(), "hold", "PT3S", "PT5M"));
    assertThat(holder.answer()).containsOnlyDigits();
    long granted = System.nanoTime();
    Thread.sleep(1_500); // A renewal must not shorten it to the lease.
    holder.close();

    assertThat(lock.tryAcquire(SHORT_LEASE.plusMillis(200))).isEmpty();
    Duration left = lock.holder().orElseThrow().remaining().orElseThrow();
    assertThat(left.plus(since(granted))).isCloseTo(Duration.ofMinutes(5), SCHEDULING);
  }

  @OnBothClients
  void aHolderFrozenPastItsLeaseWakesInvalidAndFreesNobody(ClientKind client) throws Exception {
    ChildJvm holder = closing(ChildJvm.start(client, redis.url(), "hold", "PT2S", "PT0S"));
    long staleToken = Long.parseLong(holder.answer());
    holder.process().freeze();
    Lease next = result(waitFor(open(client, redis.url()).lock("job")));

    holder.proceed(); // So that its first act on waking is to ask.
    holder.process().thaw();

    assertThat(holder.answer()).isEqualTo("valid false, released false");
    holder.assertExitsByItself();
    assertThat(staleToken).isLessThan(next.fencingToken());
    assertThat(next.release()).isTrue();
  }

  @OnBothClients
  void killedWaitersCostTheOneBehindThemNothing(ClientKind client) throws Exception {
    Lease holder = take(open(client, redis.url()).lock("job"));
    ChildJvm doomed = threeWaitersElsewhere(client);
    Future<Lease> live = queueFor(open(client.at(redis.url()).label("live")).lock("job"), redis);

    doomed.close();
    await().until(() -> redis.list("PUBSUB", "CHANNELS").size() == 1);
    holder.close();

    assertThat(ownerOf(redis, "job")).asString().startsWith("live");
    assertThat(result(live).isValid()).isTrue();
  }

  @OnBothClients
  void frozenWaitersCostTheOneBehindThemFiveSecondsOnce(ClientKind client) throws Exception {
    Lease holder = take(open(client, redis.url()).lock("job"));
    ChildJvm frozen = threeWaitersElsewhere(client);
    Future<Lease> live = queueFor(open(client, redis.url()).lock("job"), redis);

    frozen.process().freeze();
    long released = System.nanoTime();
    holder.close();

    assertThat(redis.number("PTTL", "lock:job")).as("the unclaimed grant").isBetween(1L, 5_000L);
    Lease lease = result(live);
    assertThat(since(released)).isBetween(ofMillis(4_990), ofSeconds(5).plus(SCHEDULING));

    // The stale grant that it now reads must not make a second holder.
    frozen.process().thaw();
    await().until(() -> StoredQueue.waiters(redis, "job") == 3);
    assertThat(lease.release()).isTrue();
  }

  private ChildJvm threeWaitersElsewhere(ClientKind client) throws Exception {
    ChildJvm child = closing(ChildJvm.start(client, redis.url(), "wait", "3"));
    assertThat(child.answer()).isEqualTo("open");
    await().until(() -> StoredQueue.waiters(redis, "job") == 3);
    return child;
  }

  @OnBothClients
  void anInterruptAtAnyPointLeavesAKnownLeaseOrNothing(ClientKind client) throws Exception {
    FaultProxy proxy = proxyTo(redis);
    proxy.addLatency(ofMillis(2));
    DistributedLock lock = open(client, proxy.url()).lock("job");
    DistributedLock rival = open(client, redis.url()).lock("job");
    Random random = new Random(1);

    for (int round = 0; round < 100; round++) {
      Lease blocker = round % 2 == 0 ? null : take(rival);
      CountDownLatch sent = new CountDownLatch(1);
      FutureTask<Boolean> flagKept = new FutureTask<>(() -> lockUntilInterrupted(lock, sent));
      Thread worker = new Thread(flagKept);
      worker.start();
      LockSupport.parkNanos(random.nextInt(6_000_000));
      if (blocker != null) {
        blocker.close();
        LockSupport.parkNanos(random.nextInt(1_000_000));
      }
      worker.interrupt();
      sent.countDown();

      assertThat(result(flagKept)).as("round %d saw its interrupt", round).isTrue();
      await().until(() -> ownerOf(redis, "job") == null);
    }
    await().until(() -> ownerOf(redis, "job") == null && StoredQueue.waiters(redis, "job") == 0);
  }

  private static boolean lockUntilInterrupted(DistributedLock lock, CountDownLatch sent) {
    try {
      try (Lease lease = lock.acquire(PATIENCE)) {
        lease.ensureValid();
      }
      sent.await();
      return Thread.interrupted();
    } catch (InterruptedException e) {
      return true;
    }
  }

  @OnBothClients
  void anInterruptedThreadStillTriesAndReleasesAndKeepsItsFlag(ClientKind client) throws Exception {
    DistributedLock lock = open(client, redis.url()).lock("job");
    redis.call("CLIENT", "KILL", "USER", "default"); // Connecting must work too.

    Future<Boolean> ranAndKeptFlag =
        inBackground(
            () -> {
              Thread.currentThread().interrupt();
              return lock.runIfFree(Lease::ensureValid) && Thread.interrupted();
            });

    assertThat(result(ranAndKeptFlag)).isTrue();
    assertThat(ownerOf(redis, "job")).isNull();
  }

  @OnBothClients
  void listenersThatBlockOrThrowDelayNoOtherLease(ClientKind client) throws Exception {
    Locks locks = open(client, redis.url());
    Semaphore endOfTest = new Semaphore(0);
    closing(() -> endOfTest.release(1_000));
    CountDownLatch called = new CountDownLatch(20);
    Lease kept = take(locks.lock("kept").withLease(SHORT_LEASE));
    Lease later = take(locks.lock("later").withLease(SHORT_LEASE));
    Future<LeaseLostException> laterLoss = lossOf(later);
    for (int i = 0; i < 20; i++) {
      boolean blocks = i > 0;
      take(locks.lock("doomed-" + i).withLease(SHORT_LEASE))
          .onLost(
              loss -> {
                called.countDown();
                if (!blocks) {
                  throw new IllegalStateException("A listener's own bug");
                }
                endOfTest.acquireUninterruptibly();
              });
      redis.call("DEL", "lock:doomed-" + i);
    }
    assertThat(called.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();

    redis.call("DEL", "lock:later");

    assertThat(laterLoss).succeedsWithin(SHORT_LEASE.dividedBy(3).plus(SCHEDULING));
    assertRenewed(kept);
  }
}
