package io.github.batonlock.sim;

import static io.github.batonlock.sim.Terms.ANY_NUMBER;
import static io.github.batonlock.sim.World.MS;
import static io.github.batonlock.sim.World.NEVER;
import static java.time.Duration.ofNanos;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockGroup;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  /** The limits that the callers of one run choose from. */
  private static final List<List<Integer>> LIMITS =
      List.of(
          List.of(1),
          List.of(2),
          List.of(1, ANY_NUMBER),
          List.of(1, ANY_NUMBER, ANY_NUMBER, ANY_NUMBER),
          List.of(2, 3, ANY_NUMBER),
          List.of(1, 2, 3, ANY_NUMBER));

  /** A blocking call that waits. */
  private interface Blocking<T> {
    Optional<T> call() throws InterruptedException;
  }

  private final long lease;
  private final boolean calm;
  private final double minimumShare;
  private final boolean queue;
  private final List<String> names;
  private final List<Integer> limits;
  private final double groupShare;
  private final double electionShare;
  private final Server server;
  private final Judge judge;
  private final List<Member> members = new ArrayList<>();
  private final List<Campaign> campaigns = new ArrayList<>();
  private final Set<String> handedTo = new HashSet<>();

  /** Unless {@code mixed}, every call takes one exclusive lock. */
  Simulation(long seed, boolean mixed) {
    super(seed);
    lease = world.oneOf(60, 300, 300, 1000, 1000, 8000) * MS;
    calm = world.chance(0.15);
    minimumShare = world.oneOf(0.0, 0.2, 0.7);
    queue = world.chance(0.6);
    limits = mixed ? world.oneOf(LIMITS) : List.of(1);
    groupShare = mixed ? world.oneOf(0.0, 0.0, 0.3, 0.9) : 0;
    electionShare = mixed ? world.oneOf(0.0, 0.0, 0.8) : 0;
    int nameCount = groupShare > 0 ? 3 : world.chance(0.7) ? 1 : 2;
    names = List.of("x", "y", "z").subList(0, nameCount);
    double drift = world.oneOf(-0.0099, 0.0, 0.0099);
    server = new Server(world, drift);
    server.oldHandOvers = mixed ? world.oneOf(0.0, 0.5) : 0;
    judge = new Judge(world, server, calm);
    world.log("lease " + lease / MS + " ms, queue " + queue + ", drift " + drift);
    world.log("limits " + limits + ", groups " + groupShare + ", elections " + electionShare);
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
      int threads =
          i == 0 && world.chance(0.08)
              ? CROWD
              : world.oneOf(1, 2, limits.equals(List.of(1)) ? 2 : 4);
      judge.count(threads == CROWD ? "nodes with a crowd" : "other nodes");
      for (int j = 0; j < threads; j++) {
        tasks.add(member.node.start("worker-" + j, member::work));
      }
      if (world.chance(electionShare)) {
        tasks.add(member.node.start("candidate", member::stand));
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
    campaigns.forEach(Campaign::checkAftermath);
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
        if (world.chance(groupShare)) {
          useGroup();
        } else {
          useLock();
        }
        Thread.interrupted();
      }
      return null;
    }

    /** Stands in one election after another. */
    Void stand() {
      while (isRunning() && !closed) {
        Campaign campaign = new Campaign(judge, client, locks.lock("x"), someTerms(), lease);
        campaigns.add(campaign);
        world.sleep(ofNanos(world.random(world.oneOf(2 * MS, 15 * lease))));
        campaign.close();
      }
      return null;
    }

    /** Takes the lock whenever it can, so that no gap in another's protection goes unused. */
    Void snatch() {
      while (isRunning()) {
        world.sleep(ofNanos(world.random(lease / 2)));
        Terms terms = Terms.sharedBy(world.oneOf(limits));
        Lease held = acquire(terms.applyTo(locks.lock("x")), world.oneOf(0L, 0L, lease), false);
        if (held != null) {
          holding(held, terms).release(false);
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

    private Judge.Holding holding(Lease held, Terms terms) {
      taken++;
      return judge.granted(client, held, terms);
    }

    private Terms someTerms() {
      long atLeast = world.chance(minimumShare) ? world.oneOf(lease / 2, 2 * lease, 4 * lease) : 0;
      long atMost = world.chance(0.2) ? Math.max(atLeast, world.oneOf(lease, 2 * lease)) : NEVER;
      return new Terms(atLeast, atMost, world.oneOf(limits));
    }

    private DistributedLock lock(String name, Terms terms, boolean async) {
      DistributedLock lock = terms.applyTo(locks.lock(name));
      return !async && world.chance(0.2) ? lock.interruptOnLoss() : lock;
    }

    private long someWait() {
      return world.oneOf(0L, lease / 2, 3 * lease, 8 * lease);
    }

    private void useLock() {
      boolean async = world.chance(futureShare);
      Terms terms = someTerms();
      Lease held = acquire(lock(world.oneOf(names), terms, async), someWait(), async);
      if (held != null) {
        Judge.Holding holding = holding(held, terms);
        workUnder(List.of(holding), async);
        holding.release(async);
      }
    }

    /** Two or three names, given in any order. */
    private void useGroup() {
      boolean async = world.chance(futureShare);
      Map<String, Terms> wanted = new LinkedHashMap<>();
      for (int size = world.oneOf(2, 3); wanted.size() < size; ) {
        wanted.put(world.oneOf(names), someTerms());
      }
      LeaseGroup held = acquire(wanted, someWait(), async);
      if (held == null) {
        return;
      }
      judge.count("groups");
      // A future's caller wakes a moment after the engine's last look.
      judge.check(async || held.isValid(), Fault.PARTIAL_GROUP, held + " on " + node.name);
      List<Judge.Holding> holdings = new ArrayList<>();
      wanted.forEach(
          (name, terms) -> holdings.add(judge.grantedInGroup(client, held.lease(name), terms)));
      taken += holdings.size();
      workUnder(holdings, async);

      holdings.forEach(Judge.Holding::finishWork);
      if (async) {
        world.join(held.releaseAsync());
      } else {
        held.release();
      }
      judge.check(holdings.stream().noneMatch(Judge.Holding::probe), Fault.LEFT_OVER, "of " + held);
      holdings.forEach(holding -> holding.release(false));
    }

    private void workUnder(List<Judge.Holding> holdings, boolean async) {
      // Work of a third of a lease puts the release next to the first renewal.
      long work =
          world.oneOf(0L, lease / 3, world.random(lease), world.random(3 * lease), 3 * lease);
      for (int step = 0; step < 2; step++) {
        world.sleep(ofNanos(work / 2));
        for (Judge.Holding holding : holdings) {
          holding.probe();
          if (world.chance(0.1)) {
            holding.confirm(async);
          }
        }
      }
    }

    private Lease acquire(DistributedLock lock, long wait, boolean async) {
      Duration time = ofNanos(wait);
      CompletableFuture<Optional<Lease>> future = async ? lock.tryAcquireAsync(time) : null;
      Blocking<Lease> call = () -> async ? resultOf(future) : lock.tryAcquire(time);
      return await(call, future, Set.of(lock.name()), wait, overrun());
    }

    private LeaseGroup acquire(Map<String, Terms> wanted, long wait, boolean async) {
      List<DistributedLock> members = new ArrayList<>();
      wanted.forEach((name, terms) -> members.add(lock(name, terms, async)));
      LockGroup group = LockGroup.of(members);
      Duration time = ofNanos(wait);
      CompletableFuture<LeaseGroup> future = async ? group.acquireAsync(time) : null;
      Blocking<LeaseGroup> call = () -> async ? unlessBusy(future) : group.tryAcquire(time);
      // The round that the wait ends in may be followed by one more. Each takes and frees.
      long overrun = 2L * wanted.size() * (overrun() + client.timeout.toNanos());
      try {
        return await(call, future, wanted.keySet(), wait, overrun);
      } catch (LeaseLostException e) {
        judge.check(!calm, Fault.FALSE_LOSS, "a group on a healthy store: " + e);
        return null;
      }
    }

    /** Makes the call, and may give it up at any step. The future is null if the call blocks. */
    private <T> T await(
        Blocking<T> call, CompletableFuture<?> future, Set<String> asked, long wait, long overrun) {
      long start = world.now();
      Runnable giveUp =
          future != null ? () -> future.cancel(false) : Thread.currentThread()::interrupt;
      waits.add(giveUp);
      if (world.chance(0.1)) {
        // Each name's first request, its answer and the lease's delivery take a millisecond.
        endWait(giveUp, world.random(world.oneOf(asked.size() * MS, wait + MS)));
      }
      try {
        T held = call.call().orElse(null);
        if (held == null) {
          judge.count("timeouts");
          boolean heard = asked.stream().anyMatch(name -> client.heardOf(name, start));
          judge.check(heard, Fault.FALSE_BUSY, "on " + node.name);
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
        boolean heldUp = node.pausedSince(start) || client.wasSaturatedSince(start);
        boolean inTime = world.now() - start <= wait + overrun || heldUp;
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

    private <T> Optional<T> unlessBusy(CompletableFuture<T> future) {
      boolean busy = world.failureOf(future) instanceof LockTimeoutException;
      return busy ? Optional.empty() : Optional.of(resultOf(future));
    }

    private <T> T resultOf(CompletableFuture<T> future) {
      if (world.failureOf(future) instanceof RuntimeException failure) {
        throw failure;
      }
      return future.join();
    }

    void checkAftermath() {
      // A lease that is cancelled on its way to the caller has its two events too. So have those
      // that a group frees, and those of an election.
      boolean balanced =
          endedEvents == acquiredEvents
              && acquiredEvents >= taken
              && (acquiredEvents <= taken + cancelled || groupShare + electionShare > 0);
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
        // A group renews what it has while it waits for the rest.
        judge.check(
            !calm || groupShare > 0, Fault.LEFT_OVER, "a grant that reached no caller was kept");
      } else if (handedTo.contains(request.owner)) {
        judge.count("hand-overs passed on");
      }
    }
  }
}
