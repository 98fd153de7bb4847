package io.github.batonlock.sim;

import static io.github.batonlock.sim.World.MS;
import static io.github.batonlock.sim.World.NEVER;
import static java.time.Duration.ofNanos;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/**
 * A few nodes that compete for a few names, on a faulty network. The seed decides the setting, the
 * work and the faults.
 */
final class Simulation extends Scenario {
  private static final int LEASES_PER_RUN = 20;

  /** More waiters than a line has places, so that places change hands. */
  private static final int CROWD = 20;

  private final long lease;
  private final boolean calm;
  private final double minimumShare;
  private final boolean queue;
  private final List<String> names;
  private final Server server;
  private final Judge judge;
  private final List<Member> members = new ArrayList<>();
  private final Set<String> handedTo = new HashSet<>();

  Simulation(long seed) {
    super(seed);
    lease = world.oneOf(60, 300, 300, 1000, 1000, 8000) * MS;
    calm = world.chance(0.15);
    minimumShare = world.oneOf(0.0, 0.2, 0.7);
    queue = world.chance(0.6);
    names = world.chance(0.7) ? List.of("x") : List.of("x", "y");
    double drift = world.oneOf(-0.0099, 0.0, 0.0099);
    server = new Server(world, drift);
    judge = new Judge(world, server, calm);
    world.log("lease " + lease / MS + " ms, queue " + queue + ", drift " + drift);
  }

  @Override
  Judge judge() {
    return judge;
  }

  @Override
  void play() {
    // Asking a lease ends it if it is overdue, which would cover for an alarm that failed to.
    if (world.chance(0.5)) {
      world.afterEachStep(judge::probeAll);
    }
    List<Task<?>> tasks = new ArrayList<>();
    for (int i = 0, nodes = world.oneOf(1, 2, 2, 3); i < nodes; i++) {
      String name = String.valueOf((char) ('A' + i));
      Member member = new Member(name, calm ? 0 : world.oneOf(0.25, 0.5));
      int threads = i == 0 && world.chance(0.08) ? CROWD : world.oneOf(1, 2, 2);
      judge.count(threads == CROWD ? "nodes with a crowd" : "other nodes");
      for (int j = 0; j < threads; j++) {
        tasks.add(member.node.start("worker-" + j, member::work));
      }
      if (world.chance(0.1)) {
        tasks.add(member.node.start("closer", member::closeEarly));
      }
    }
    Member rival = new Member("R", 0);
    tasks.add(rival.node.start("rival", rival::snatch));
    if (world.chance(0.2)) {
      for (int i = 0; i < 3; i++) {
        world.at(world.random(10 * lease), () -> judge.displace("x"));
      }
    }
    tasks.forEach(Task::join);
    checkAftermath();
  }

  private void checkAftermath() {
    if (calm) {
      world.sleep(Duration.ofMillis(5));
      for (String name : names) {
        judge.check(server.waiting(name) == 0, Fault.LEFT_OVER, "a place is left for " + name);
      }
    }
    members.forEach(member -> member.client.network = Network.HEALTHY);
    // Long enough for the last pause, the last stray request, and the lock that it takes.
    world.sleep(ofNanos(20 * lease).plusSeconds(10));
    for (String name : names) {
      boolean free = server.holder(name).isEmpty() && server.waiting(name) == 0;
      judge.check(free, Fault.LEFT_OVER, "the store still has " + name);
    }
    judge.checkListeners();
    members.forEach(Member::checkAftermath);
  }

  private boolean isRunning() {
    return world.now() < LEASES_PER_RUN * lease;
  }

  /** One node with its {@code Locks}. */
  private final class Member implements LockListener {
    final SimulatedProcess node;
    final SimulatedStore client;
    final Locks locks;
    final double futureShare = world.oneOf(0.0, 0.5, 1.0);

    /** For each wait that is going on, oldest first, what interrupts or cancels it. */
    final List<Runnable> waits = new ArrayList<>();

    boolean closed;
    int taken;
    int cancelled;
    int acquiredEvents;
    int endedEvents;

    Member(String name, double troubles) {
      members.add(this);
      node = new SimulatedProcess(world, name);
      node.virtualThreads = world.chance(0.2);
      client = new SimulatedStore(node, server);
      client.network = new FaultyNetwork(node, lease, troubles, this::handedOver);
      client.timeout = ofNanos(world.oneOf(lease / 6, lease / 2, 3 * lease, 3 * lease));
      // A request that an interrupt cuts short can be overtaken by its release, which is not calm.
      client.interruptible = !calm && world.chance(0.5);
      if (queue && world.chance(0.9)) {
        client.withQueue();
      }
      if (world.chance(0.5)) {
        client.withBatches();
      }
      locks = Locks.builder().store(client).lease(ofNanos(lease)).listener(this).build();
    }

    /** Now and then, cancels a wait at the last moment before it gets its lease. */
    @Override
    public void onAcquired(String name, Duration waited) {
      acquiredEvents++;
      if (!waits.isEmpty() && futureShare == 1 && world.chance(0.1)) {
        waits.get(0).run();
      }
    }

    @Override
    public void onReleased(String name, Duration held) {
      endedEvents++;
    }

    @Override
    public void onLost(String name, Duration held, LeaseLostException loss) {
      endedEvents++;
    }

    @Override
    public void onStoreFailure(String name, LockStoreException failure) {
      judge.count("store failures");
    }

    Void closeEarly() {
      world.sleep(ofNanos(world.random(8 * lease)));
      world.log(node.name + ": CLOSES");
      closed = true;
      locks.close();
      return null;
    }

    Void work() {
      while (isRunning() && !closed) {
        world.sleep(ofNanos(world.chance(0.5) ? 0 : world.random(lease)));
        judge.check(!Thread.interrupted(), Fault.INTERRUPT_AFTER_RELEASE, "on " + node.name);
        useLock();
        Thread.interrupted();
      }
      return null;
    }

    /** Takes the lock whenever it can, so that no gap in another's protection goes unused. */
    Void snatch() {
      while (isRunning()) {
        world.sleep(ofNanos(world.random(lease / 2)));
        Lease held = acquire(locks.lock("x"), world.oneOf(0L, 0L, lease), false);
        if (held != null) {
          holding(held, 0, NEVER).release(false);
        }
        Thread.interrupted();
      }
      return null;
    }

    /** Now and then, ends the oldest wait just before or just after its node hears of a grant. */
    private void handedOver(Request place) {
      handedTo.add(place.owner);
      if (!waits.isEmpty() && world.chance(0.1)) {
        endWait(waits.get(0), world.random(MS));
      }
    }

    private void endWait(Runnable wait, long delay) {
      world.at(
          world.now() + delay,
          () -> {
            if (waits.contains(wait)) {
              world.log(node.name + ": a wait is interrupted or cancelled");
              wait.run();
            }
          });
    }

    private Judge.Holding holding(Lease held, long atLeast, long atMost) {
      taken++;
      return judge.granted(client, held, atLeast, atMost);
    }

    private void useLock() {
      boolean async = world.chance(futureShare);
      long atLeast = world.chance(minimumShare) ? world.oneOf(lease / 2, 2 * lease, 4 * lease) : 0;
      long atMost = world.chance(0.2) ? Math.max(atLeast, world.oneOf(lease, 2 * lease)) : NEVER;
      DistributedLock lock = locks.lock(names.get((int) world.random(names.size())));
      lock = lock.holdAtLeast(ofNanos(atLeast));
      lock = atMost == NEVER ? lock : lock.holdAtMost(ofNanos(atMost));
      lock = !async && world.chance(0.2) ? lock.interruptOnLoss() : lock;
      Lease held = acquire(lock, world.oneOf(0L, lease / 2, 3 * lease, 8 * lease), async);
      if (held == null) {
        return;
      }
      Judge.Holding holding = holding(held, atLeast, atMost);
      // Work of a third of a lease puts the release next to the first renewal.
      long work =
          world.oneOf(0L, lease / 3, world.random(lease), world.random(3 * lease), 3 * lease);
      for (int step = 0; step < 2; step++) {
        world.sleep(ofNanos(work / 2));
        holding.probe();
        if (world.chance(0.1)) {
          holding.confirm(async);
        }
      }
      holding.release(async);
    }

    private Lease acquire(DistributedLock lock, long wait, boolean async) {
      long start = world.now();
      CompletableFuture<Optional<Lease>> future =
          async ? lock.tryAcquireAsync(ofNanos(wait)) : null;
      Runnable giveUp = async ? () -> future.cancel(false) : Thread.currentThread()::interrupt;
      waits.add(giveUp);
      if (world.chance(0.1)) {
        // The first millisecond has the first request, its answer and the lease's delivery.
        endWait(giveUp, world.random(world.oneOf(MS, wait + MS)));
      }
      try {
        Lease held = (async ? resultOf(future) : lock.tryAcquire(ofNanos(wait))).orElse(null);
        if (held == null) {
          judge.count("timeouts");
          judge.check(client.heardOf(lock.name(), start), Fault.FALSE_BUSY, "on " + node.name);
        }
        return held;
      } catch (InterruptedException e) {
        judge.count("interrupts");
      } catch (CancellationException e) {
        judge.count("cancellations");
        cancelled++;
      } catch (LockStoreException e) {
        judge.check(!calm, Fault.NO_PROGRESS, "a healthy store failed: " + e);
      } catch (IllegalStateException e) {
        judge.check(closed, Fault.CRASH, e.toString());
      } finally {
        waits.remove(giveUp);
        boolean inTime = world.now() - start <= wait + overrun() || node.pausedSince(start);
        judge.check(inTime, Fault.NO_PROGRESS, "a call on " + node.name + " outlasted its wait");
      }
      return null;
    }

    /** How long a call may go on after its wait. */
    private long overrun() {
      long timeout = client.timeout.toNanos();
      // A grant that took half its lease to arrive is asked for once more.
      long requests = !calm && timeout >= lease / 2 ? 2 : 1;
      // A waiter that leaves a queue may stay 250 ms to see its place go.
      return Math.max(requests * timeout, queue ? 250 * MS : 0) + MS;
    }

    private Optional<Lease> resultOf(CompletableFuture<Optional<Lease>> future) {
      if (world.failureOf(future) instanceof RuntimeException failure) {
        throw failure;
      }
      return future.join();
    }

    void checkAftermath() {
      // A lease that is cancelled on its way to the caller has its two events too.
      boolean balanced =
          endedEvents == acquiredEvents
              && acquiredEvents >= taken
              && acquiredEvents <= taken + cancelled;
      judge.check(balanced, Fault.LISTENER, node.name + " has a lease without its two events");
      judge.counts.merge("leases that reached no caller", 0L + acquiredEvents - taken, Long::sum);
      client.requests.forEach(this::checkRequest);
      boolean idle = node.isIdle() && client.openPlaces() == 0;
      judge.check(idle, Fault.LEFT_OVER, node.name + " has an alarm, a job or a place");
      locks.close();
      boolean closedOnce = client.closes() == 1 && node.closes() == 1;
      judge.check(closedOnce, Fault.LEFT_OVER, node.name + " was not closed exactly once");
      judge.counts.merge("requests", (long) client.requests.size(), Long::sum);
      judge.counts.merge("renewal batches", (long) client.batchSizes.size(), Long::sum);
    }

    private void checkRequest(Request request) {
      if (request.kind == Request.Kind.ACQUIRE || judge.reachedCaller(request.owner)) {
        return;
      }
      if (request.kind == Request.Kind.RENEW) {
        judge.check(!calm, Fault.LEFT_OVER, "a grant that reached no caller was kept");
      } else if (handedTo.contains(request.owner)) {
        judge.count("hand-overs passed on");
      }
    }
  }
}
