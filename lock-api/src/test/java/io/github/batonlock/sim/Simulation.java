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
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One run of the real engine on a few nodes that compete for a few names. The seed decides the
 * setting, the work and the faults.
 */
public final class Simulation {
  private static final int LEASES_PER_RUN = 20;

  private final long seed;
  private final World world;
  private final long lease;
  private final boolean calm;
  private final double minimumShare;
  private final boolean queue;
  private final List<String> names;
  private final Server server;
  private final Judge judge;
  private final List<Member> members = new ArrayList<>();
  private final Set<Thread> acquiring = new HashSet<>();
  private final Set<String> handedTo = new HashSet<>();

  private Simulation(long seed) {
    this.seed = seed;
    world = new World(seed);
    lease = oneOf(60, 300, 300, 1000, 1000, 8000) * MS;
    calm = world.chance(0.15);
    minimumShare = oneOf(0.0, 0.2, 0.7);
    queue = world.chance(0.6);
    names = world.chance(0.7) ? List.of("x") : List.of("x", "y");
    double drift = oneOf(-0.0099, 0.0, 0.0099);
    server = new Server(world, drift);
    judge = new Judge(world, server, calm);
    world.log("lease " + lease / MS + " ms, queue " + queue + ", drift " + drift);
  }

  static Simulation run(long seed) {
    Simulation simulation = new Simulation(seed);
    try (World world = simulation.world) {
      simulation.play();
    } catch (AssertionError | RuntimeException e) {
      simulation.judge.check(false, Fault.CRASH, e.toString());
    }
    return simulation;
  }

  /** For {@link PatchedEngine}, so in types that all class loaders share. */
  public static Optional<Map.Entry<Integer, String>> firstRunWith(String fault, int seeds) {
    for (int seed = 1; seed <= seeds; seed++) {
      Simulation simulation = run(seed);
      if (simulation.faults().containsKey(Fault.valueOf(fault))) {
        return Optional.of(Map.entry(seed, simulation.report()));
      }
    }
    return Optional.empty();
  }

  Map<Fault, String> faults() {
    return judge.faults;
  }

  Map<String, Long> counts() {
    return judge.counts;
  }

  String report() {
    return "Seed %d: %s%nTo run it alone: -Dsimulation.first=%d -Dsimulation.seeds=1%n%s"
        .formatted(seed, faults(), seed, world.trace());
  }

  private void play() {
    // Asking a lease ends it if it is overdue, which would cover for an alarm that failed to.
    if (world.chance(0.5)) {
      world.afterEachStep(judge::probeAll);
    }
    List<Task<?>> tasks = new ArrayList<>();
    for (int i = 0, nodes = oneOf(1, 2, 2, 3); i < nodes; i++) {
      Member member = new Member(String.valueOf((char) ('A' + i)), calm ? 0 : oneOf(0.25, 0.5));
      for (int j = 0, threads = oneOf(1, 2); j < threads; j++) {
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

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[(int) world.random(choices.length)];
  }

  /** Now and then, interrupts the waiter just before or just after it hears of its grant. */
  private void handedOver(Request waiter) {
    handedTo.add(waiter.owner);
    if (world.chance(0.1)) {
      interruptIfAcquiring(waiter.thread, world.random(MS));
    }
  }

  private void interruptIfAcquiring(Thread thread, long delay) {
    world.at(
        world.now() + delay,
        () -> {
          if (acquiring.contains(thread)) {
            world.log("interrupt of " + thread.getName());
            thread.interrupt();
          }
        });
  }

  /** One node with its {@code Locks}. */
  private final class Member implements LockListener {
    final SimulatedProcess node;
    final SimulatedStore client;
    final Locks locks;
    boolean closed;
    int taken;
    int acquiredEvents;
    int endedEvents;

    Member(String name, double troubles) {
      members.add(this);
      node = new SimulatedProcess(world, name);
      client = new SimulatedStore(node, server);
      client.network = new FaultyNetwork(node, lease, troubles, Simulation.this::handedOver);
      client.timeout = ofNanos(oneOf(lease / 6, lease / 2, 3 * lease, 3 * lease));
      client.interruptible = world.chance(0.5);
      if (queue && world.chance(0.9)) {
        client.withQueue();
      }
      if (world.chance(0.5)) {
        client.withBatches();
      }
      locks = Locks.builder().store(client).lease(ofNanos(lease)).listener(this).build();
    }

    @Override
    public void onAcquired(String name, Duration waited) {
      acquiredEvents++;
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
        Lease held = acquire(locks.lock("x"), oneOf(0L, 0L, lease));
        if (held != null) {
          holding(held, 0, NEVER).release();
        }
        Thread.interrupted();
      }
      return null;
    }

    private Judge.Holding holding(Lease held, long atLeast, long atMost) {
      taken++;
      return judge.granted(client, lastAcquire(), held, atLeast, atMost);
    }

    private void useLock() {
      long atLeast = world.chance(minimumShare) ? oneOf(lease / 2, 2 * lease, 4 * lease) : 0;
      long atMost = world.chance(0.2) ? Math.max(atLeast, oneOf(lease, 2 * lease)) : NEVER;
      DistributedLock lock = locks.lock(names.get((int) world.random(names.size())));
      lock = lock.holdAtLeast(ofNanos(atLeast));
      lock = atMost == NEVER ? lock : lock.holdAtMost(ofNanos(atMost));
      lock = world.chance(0.2) ? lock.interruptOnLoss() : lock;
      Lease held = acquire(lock, oneOf(0L, lease / 2, 3 * lease, 8 * lease));
      if (held == null) {
        return;
      }
      Judge.Holding holding = holding(held, atLeast, atMost);
      // Work of a third of a lease puts the release next to the first renewal.
      long work = oneOf(0L, lease / 3, world.random(lease), world.random(3 * lease), 3 * lease);
      for (int step = 0; step < 2; step++) {
        world.sleep(ofNanos(work / 2));
        holding.probe();
      }
      holding.release();
    }

    private Lease acquire(DistributedLock lock, long wait) {
      long start = world.now();
      acquiring.add(Thread.currentThread());
      if (world.chance(0.05)) {
        interruptIfAcquiring(Thread.currentThread(), world.random(wait + MS));
      }
      try {
        Lease held = lock.tryAcquire(ofNanos(wait)).orElse(null);
        if (held == null) {
          gaveUp("timeouts");
        }
        return held;
      } catch (InterruptedException e) {
        gaveUp("interrupts");
      } catch (LockStoreException e) {
        judge.check(!calm, Fault.NO_PROGRESS, "a healthy store failed: " + e);
      } catch (IllegalStateException e) {
        judge.check(closed, Fault.CRASH, e.toString());
      } finally {
        acquiring.remove(Thread.currentThread());
        // A waiter that leaves a queue may stay 250 ms to see its place go.
        long bound = wait + Math.max(client.timeout.toNanos(), queue ? 250 * MS : 0) + MS;
        boolean inTime = world.now() - start <= bound || node.pausedSince(start);
        judge.check(inTime, Fault.NO_PROGRESS, "a call on " + node.name + " outlasted its wait");
      }
      return null;
    }

    private void gaveUp(String how) {
      judge.count(how);
      if (handedTo.contains(lastAcquire().owner)) {
        judge.count(how + " of a waiter that had the grant");
      }
    }

    private Request lastAcquire() {
      for (int i = client.requests.size() - 1; ; i--) {
        Request request = client.requests.get(i);
        if (request.kind == Request.Kind.ACQUIRE && request.thread.equals(Thread.currentThread())) {
          return request;
        }
      }
    }

    void checkAftermath() {
      boolean balanced = acquiredEvents == taken && endedEvents == taken;
      judge.check(balanced, Fault.LISTENER, node.name + " has a lease without its two events");
      boolean idle = node.isIdle() && client.openPlaces() == 0;
      judge.check(idle, Fault.LEFT_OVER, node.name + " has an alarm, a job or a place");
      locks.close();
      boolean closedOnce = client.closes() == 1 && node.closes() == 1;
      judge.check(closedOnce, Fault.LEFT_OVER, node.name + " was not closed exactly once");
      judge.counts.merge("requests", (long) client.requests.size(), Long::sum);
      judge.counts.merge("renewal batches", (long) client.batchSizes.size(), Long::sum);
    }
  }
}
