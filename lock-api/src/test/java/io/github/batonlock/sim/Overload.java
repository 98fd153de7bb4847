package io.github.batonlock.sim;

import static io.github.batonlock.sim.Terms.ANY_NUMBER;
import static io.github.batonlock.sim.World.MS;
import static io.github.batonlock.sim.World.NEVER;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LockGroup;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * More demand than one name, or one client, can serve, on a healthy network. The waiters give up
 * and come back at once. Work has to get done all the same, and a patient waiter has to get its
 * turn.
 */
final class Overload extends Scenario {
  private static final long WAIT = 50 * MS;
  private static final long WORK = 2 * MS;
  private static final long WARM_UP = 200 * MS;
  private static final long END = 1200 * MS;
  private static final List<String> NAMES = List.of("x", "y", "z");

  private enum GivesUp {
    NOT,
    BY_TIMEOUT,
    BY_CANCELLING,
    BY_CANCELLING_WITHIN_A_ROUND_TRIP
  }

  /** {@code share} is how much of one lock's capacity has to be used, at least. */
  private record Load(int clients, int waiters, GivesUp givesUp, Calls calls, double share) {}

  private enum Calls {
    SAME,
    SAME_WITHOUT_QUEUE,
    DIFFERENT_EACH_CALL,
    A_NAME_EACH_CALL,
    SEMAPHORE_OF_FOUR,
    MOSTLY_READERS,
    MOSTLY_WRITERS,
    /** One reader stays throughout, so the writers can only keep other readers out. */
    WRITERS_BEHIND_A_READER,
    /** Two of three names, in either order. */
    GROUPS
  }

  private static final List<Load> LOADS =
      List.of(
          new Load(1, 100, GivesUp.NOT, Calls.SAME, 0.95),
          new Load(1, 100, GivesUp.BY_TIMEOUT, Calls.SAME, 0.9),
          new Load(100, 100, GivesUp.BY_TIMEOUT, Calls.SAME, 0.7),
          new Load(10, 100, GivesUp.BY_CANCELLING, Calls.SAME, 0.9),
          new Load(100, 100, GivesUp.BY_CANCELLING, Calls.SAME, 0.6),
          new Load(1, 4000, GivesUp.BY_CANCELLING, Calls.SAME, 0.9),
          new Load(1, 200, GivesUp.BY_CANCELLING, Calls.DIFFERENT_EACH_CALL, 0.3),
          new Load(1, 100, GivesUp.BY_CANCELLING, Calls.SAME_WITHOUT_QUEUE, 0.5),
          new Load(4, 4, GivesUp.BY_CANCELLING_WITHIN_A_ROUND_TRIP, Calls.SAME, 0),
          new Load(1, 600, GivesUp.BY_CANCELLING, Calls.A_NAME_EACH_CALL, 20),
          new Load(1, 200, GivesUp.BY_TIMEOUT, Calls.SEMAPHORE_OF_FOUR, 3.6),
          new Load(10, 200, GivesUp.BY_CANCELLING, Calls.SEMAPHORE_OF_FOUR, 3.6),
          new Load(100, 100, GivesUp.BY_CANCELLING, Calls.SEMAPHORE_OF_FOUR, 2),
          new Load(1, 200, GivesUp.BY_CANCELLING, Calls.MOSTLY_READERS, 2),
          new Load(10, 100, GivesUp.BY_TIMEOUT, Calls.MOSTLY_READERS, 4),
          new Load(1, 100, GivesUp.BY_TIMEOUT, Calls.MOSTLY_WRITERS, 0.8),
          new Load(10, 100, GivesUp.BY_CANCELLING, Calls.MOSTLY_WRITERS, 0.7),
          new Load(1, 8, GivesUp.BY_TIMEOUT, Calls.WRITERS_BEHIND_A_READER, 0),
          new Load(1, 100, GivesUp.BY_CANCELLING, Calls.WRITERS_BEHIND_A_READER, 0),
          new Load(4, 20, GivesUp.NOT, Calls.GROUPS, 0.4),
          new Load(1, 100, GivesUp.BY_TIMEOUT, Calls.GROUPS, 0.45),
          new Load(1, 100, GivesUp.BY_CANCELLING, Calls.GROUPS, 0.3),
          new Load(10, 100, GivesUp.BY_TIMEOUT, Calls.GROUPS, 0.45),
          new Load(10, 50, GivesUp.BY_CANCELLING, Calls.GROUPS, 0.3));

  static final int LOAD_COUNT = LOADS.size();

  private final Load load;
  private final long roundTrip = world.oneOf(4 * MS, 5 * MS, 6 * MS);
  private final Server server = new Server(world, 0);
  private final Judge judge = new Judge(world, server, false);
  private final List<SimulatedStore> clients = new ArrayList<>();
  private int calls;
  private int latestServed;
  private int sections;

  /** Seeds take the loads in turn. */
  Overload(long seed) {
    super(seed);
    load = LOADS.get((int) (seed % LOADS.size()));
    world.log(load + ", round trip " + roundTrip / MS + " ms");
  }

  @Override
  Judge judge() {
    return judge;
  }

  @Override
  void play() {
    if (load.calls == Calls.WRITERS_BEHIND_A_READER) {
      SimulatedStore reader = client("reader");
      Lease stays = open(reader).lock("x").shared().tryAcquire().orElseThrow();
      world.at(END, () -> reader.node.start("reader", stays::release));
    }
    for (int i = 0; i < load.clients; i++) {
      SimulatedStore client = client("N" + i);
      Locks locks = open(client);
      for (int j = 0; j < load.waiters / load.clients; j++) {
        world.at(world.random(WAIT), () -> call(client, locks));
      }
    }
    world.sleep(ofNanos(WARM_UP));
    patientLimits().stream().map(this::startPatientWaiter).toList().forEach(Task::join);
    world.sleep(ofNanos(END - world.now()));

    double capacity = (double) (END - WARM_UP) / (roundTrip + WORK);
    String done = "%d sections of %.0f with %s".formatted(sections, capacity, load);
    judge.check(sections >= load.share * capacity, Fault.STALL, done);
    judge.counts.put(load.toString(), Math.round(100 * sections / capacity));
    judge.check(settledPlaces() <= 17 * load.clients, Fault.LEFT_OVER, "too many places");

    world.sleep(ofSeconds(3));
    boolean clean = NAMES.stream().allMatch(n -> server.holderCount(n) + server.waiting(n) == 0);
    judge.check(clean && clients.stream().allMatch(c -> c.node.isIdle()), Fault.LEFT_OVER, "x");
    judge.checkListeners();
  }

  /** A place that was given up stays in the store until its last request has been answered. */
  private int settledPlaces() {
    Set<String> owners = server.queuedOwners("x");
    clients.stream()
        .flatMap(client -> client.requests.stream())
        .filter(request -> request.answeredAt == NEVER)
        .forEach(request -> owners.remove(request.owner));
    return owners.size();
  }

  private List<Integer> patientLimits() {
    return switch (load.calls) {
      // Without a queue nothing keeps the order among clients, and the manual says so.
      case SAME_WITHOUT_QUEUE -> List.of();
      case SEMAPHORE_OF_FOUR -> List.of(4, 1);
      case MOSTLY_READERS, MOSTLY_WRITERS -> List.of(1, ANY_NUMBER);
      case WRITERS_BEHIND_A_READER -> List.of(ANY_NUMBER);
      default -> List.of(1);
    };
  }

  private Task<Void> startPatientWaiter(int limit) {
    SimulatedStore client = client("patient" + limit);
    DistributedLock lock = open(client).lock("x").sharedBy(limit);
    return client.node.start(
        "patient",
        () -> {
          Optional<Lease> lease = lock.tryAcquire(ofMillis(950));
          judge.check(lease.isPresent(), Fault.STALL, "a patient waiter starved, limit " + limit);
          lease.ifPresent(held -> work(client, held, limit));
          return null;
        });
  }

  private static Locks open(SimulatedStore client) {
    return Locks.builder().store(client).build();
  }

  private SimulatedStore client(String name) {
    SimulatedStore client = new SimulatedStore(new SimulatedProcess(world, name), server);
    client.network = Network.withRoundTrip(ofNanos(roundTrip));
    clients.add(load.calls == Calls.SAME_WITHOUT_QUEUE ? client : client.withQueue());
    return client;
  }

  private void call(SimulatedStore client, Locks locks) {
    if (world.now() >= END) {
      return;
    }
    Duration wait = load.givesUp == GivesUp.BY_TIMEOUT ? ofNanos(WAIT) : ofSeconds(60);
    if (load.calls == Calls.GROUPS) {
      callForGroup(client, locks, wait);
      return;
    }
    int number = ++calls;
    int limit = nextLimit();
    DistributedLock plain = locks.lock(load.calls == Calls.A_NAME_EACH_CALL ? "x" + number : "x");
    DistributedLock lock =
        load.calls == Calls.DIFFERENT_EACH_CALL ? plain.withLease(ofMillis(9000L + number)) : plain;
    follow(
        lock.sharedBy(limit).acquireAsync(wait),
        lease -> {
          checkOrder(number);
          work(client, lease, limit);
        },
        () -> call(client, locks));
  }

  private int nextLimit() {
    return switch (load.calls) {
      case SEMAPHORE_OF_FOUR -> 4;
      case MOSTLY_READERS -> world.chance(0.9) ? ANY_NUMBER : 1;
      case MOSTLY_WRITERS -> world.chance(0.1) ? ANY_NUMBER : 1;
      default -> 1;
    };
  }

  private void callForGroup(SimulatedStore client, Locks locks, Duration wait) {
    List<String> pair = new ArrayList<>(NAMES);
    pair.remove(world.oneOf(NAMES));
    int first = world.oneOf(0, 1);
    LockGroup group = LockGroup.of(locks.lock(pair.get(first)), locks.lock(pair.get(1 - first)));
    follow(group.acquireAsync(wait), held -> work(client, held, pair), () -> call(client, locks));
  }

  /** Gives up on the call as the load says, or does the work, and then makes the next call. */
  private <T> void follow(CompletableFuture<T> future, Consumer<T> work, Runnable next) {
    if (load.givesUp == GivesUp.BY_CANCELLING) {
      world.after(ofNanos(WAIT), () -> future.cancel(false));
    } else if (load.givesUp == GivesUp.BY_CANCELLING_WITHIN_A_ROUND_TRIP) {
      world.after(ofNanos(roundTrip * 3 / 4), () -> future.cancel(false));
    }
    var unused =
        future.handle(
            (held, failure) -> {
              if (failure == null) {
                work.accept(held);
              } else if (!future.isCancelled() && !(failure instanceof LockTimeoutException)) {
                judge.check(false, Fault.CRASH, failure.toString());
              }
              // Not from this stage, which runs before the engine hears of a cancellation.
              world.at(world.now(), next);
              return null;
            });
  }

  private void checkOrder(int number) {
    if (load.clients == 1 && load.calls == Calls.SAME) {
      judge.check(number > latestServed, Fault.OUT_OF_ORDER, number + " after " + latestServed);
      latestServed = number;
    }
  }

  private void work(SimulatedStore client, Lease lease, int limit) {
    Judge.Holding holding = judge.granted(client, lease, Terms.sharedBy(limit));
    doSection();
    holding.release(false);
  }

  private void work(SimulatedStore client, LeaseGroup held, List<String> names) {
    List<Judge.Holding> holdings =
        names.stream()
            .map(name -> judge.grantedInGroup(client, held.lease(name), Terms.sharedBy(1)))
            .toList();
    doSection();
    holdings.forEach(Judge.Holding::finishWork);
    held.close();
    holdings.forEach(holding -> holding.release(false));
  }

  private void doSection() {
    world.sleep(ofNanos(WORK));
    sections += world.now() >= WARM_UP && world.now() < END ? 1 : 0;
  }
}
