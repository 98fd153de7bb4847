package io.github.batonlock.inmemory;

import io.github.batonlock.Holder;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.inmemory.internal.fake.FakeScheduler;
import io.github.batonlock.inmemory.internal.fake.FakeStore;
import io.github.batonlock.inmemory.internal.fake.FakeStore.Health;
import io.github.batonlock.inmemory.internal.fake.Waits;
import io.github.batonlock.inmemory.internal.fake.Waits.Wait;
import io.github.batonlock.inmemory.internal.store.LockTable;
import io.github.batonlock.internal.config.Limits;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A lock store for unit tests that can be made to fail, with any number of nodes on it. Each node
 * is a real {@link Locks}, watchdog and all. It is thread-safe and needs no test framework.
 *
 * <pre>{@code
 * try (FakeFleet fleet = new FakeFleet()) {
 *   Lease lease = fleet.node().lock("report").tryAcquire().orElseThrow();
 *   fleet.fail();
 *   fleet.advance(Duration.ofMinutes(1));
 *   assert !lease.isValid();
 * }
 * }</pre>
 *
 * <p>Time flows by itself, so no wait hangs, and {@link #advance} makes it jump. When {@code lose},
 * {@code fail}, {@code recover}, {@code crash} or {@code advance} returns, the leases that it ended
 * are invalid and their listeners have run, and so have the stages of the futures that it
 * completed. These callbacks may call the fleet. The fleet stops waiting for one that is parked on
 * a latch, a future or the like after 1 s, and for any other after 10 s.
 *
 * <p>A call that finds the locks in another state than it needs throws {@link AssertionError},
 * which says what it found.
 */
public final class FakeFleet implements AutoCloseable {
  /** Twice this still fits the clock's nanoseconds. */
  private static final Duration LIFETIME = Limits.LONGEST_WAIT;

  private static final Duration MILLISECOND = Duration.ofMillis(1);

  private final FakeScheduler scheduler = new FakeScheduler();
  private final LockTable table = new LockTable(scheduler::now, LIFETIME, 0);
  private final Waits waits = new Waits(table, scheduler);
  private final Map<Locks, FakeStore> nodes = new ConcurrentHashMap<>();
  private final AtomicInteger unnamedNodes = new AtomicInteger();

  private final FakeStore outsiderStore = new FakeStore(table, waits, scheduler);
  private final Locks outsider =
      Locks.builder()
          .label("someone-else")
          .lease(Duration.ofDays(365))
          .store(outsiderStore)
          .build();
  private final Queue<Lease> outsiderLeases = new ConcurrentLinkedQueue<>();

  private volatile Health healthOfNewNodes = Health.WELL;
  private volatile boolean closed;

  /** A fleet with no nodes and nothing held. Its first fencing token is 1. */
  public FakeFleet() {}

  /** Adds a node with the default settings, labelled {@code node-1}, {@code node-2} and so on. */
  public Locks node() {
    return node(Locks.builder().label("node-" + unnamedNodes.incrementAndGet()));
  }

  /**
   * Adds a node with the builder's lease, label and listeners. This sets the builder's store, so it
   * must have no URL or provider. One builder can make many nodes.
   */
  public Locks node(Locks.Builder settings) {
    if (closed) {
      throw new IllegalStateException("This FakeFleet is closed. Make a new one for each test.");
    }
    FakeStore store = new FakeStore(table, waits, scheduler);
    Locks node = settings.store(store).build();
    scheduler.call(
        () -> {
          nodes.put(node, store);
          store.become(healthOfNewNodes);
        });
    return node;
  }

  /**
   * Takes a free name as someone outside the fleet, whom no outage touches. It stays taken until
   * the lease is released or {@linkplain #lose lost}.
   */
  public Lease hold(String name) {
    Lease lease =
        outsider
            .lock(name)
            .tryAcquire()
            .orElseThrow(() -> found("Cannot hold '" + name + "': it is taken."));
    outsiderLeases.add(lease);
    return lease;
  }

  /**
   * Takes a lock from its holder, as a failover or an eviction does, and tells the holder at once.
   * The first waiter, if there is one, gets the lock. If the name is shared, all its holders lose
   * it.
   */
  public void lose(String name) {
    takeAway(name, true);
  }

  /**
   * Like {@link #lose}, but nobody tells the holder, as on Redis. Its lease stays valid, beside
   * that of the next holder, until it renews, {@linkplain Lease#confirm confirms} or releases.
   */
  public void loseSilently(String name) {
    takeAway(name, false);
  }

  /** Starts an outage for every node, and for those added during it: see {@link #fail(Locks)}. */
  public void fail() {
    change(() -> everyNode(Health.FAILING), Health.FAILING);
  }

  /**
   * Cuts one node off. Its requests throw {@link io.github.batonlock.StoreUnavailableException},
   * its waiters lose their places, and its leases are lost if the outage outlasts them.
   */
  public void fail(Locks node) {
    change(() -> Set.of(livingStoreOf(node)), Health.FAILING);
  }

  /** Ends the outage for every node that has not crashed: see {@link #recover(Locks)}. */
  public void recover() {
    change(() -> everyNode(Health.WELL), Health.WELL);
  }

  /**
   * Ends one node's outage. Its waiters queue again, in the order they came. Renewals and releases
   * that failed are repeated within half a second of the fleet's time.
   */
  public void recover(Locks node) {
    change(() -> Set.of(livingStoreOf(node)), Health.WELL);
  }

  /**
   * Ends a node for good, as if its process were killed: it renews and releases nothing, so its
   * locks lapse when their leases end. Its threads live on in the test, so its waits and new calls
   * throw {@link io.github.batonlock.LockStoreException}, and its leases are reported lost as they
   * run out.
   */
  public void crash(Locks node) {
    change(() -> Set.of(storeOf(node)), Health.CRASHED);
  }

  /**
   * Jumps forward, for the store, the watchdogs and the waiters alike. Every renewal, lapse,
   * hand-over and timeout happens at its own moment, so the cost grows with the number of renewals.
   * A wait that ends during the jump returns after it.
   *
   * @throws IllegalArgumentException if the time is negative, or takes the fleet past 100 years
   */
  public void advance(Duration time) {
    if (time.isNegative() || time.compareTo(LIFETIME.minusNanos(scheduler.now())) > 0) {
      throw new IllegalArgumentException(
          "A fleet's time only goes forward, and by 100 years in all. It cannot advance by "
              + time
              + ".");
    }
    scheduler.call(
        () -> {
          scheduler.jump(time.toNanos());
          // Leases are rounded up to whole milliseconds. A jump to a lock's end must still free it.
          if (table.anyLapsesWithin(MILLISECOND)) {
            scheduler.jump(MILLISECOND.toNanos());
          }
        });
  }

  /** Waits, for up to 10 s of real time, until at least this many calls wait for a name. */
  public void awaitWaiters(String name, int count) throws InterruptedException {
    awaitWaiters(name, count, Duration.ofSeconds(10));
  }

  /** Like {@link #awaitWaiters(String, int)}, for up to the given real time. */
  public void awaitWaiters(String name, int count, Duration patience) throws InterruptedException {
    Objects.requireNonNull(name, "name");
    if (count < 1) {
      throw new IllegalArgumentException("The count of waiters is 1 or more, not " + count + ".");
    }
    if (!waits.await(name, count, patience)) {
      throw found(
          String.format(
              "Expected %d waiting for '%s' within %d ms.", count, name, patience.toMillis()));
    }
  }

  /**
   * The names that are taken now, sorted, with their holders. That includes locks kept by {@code
   * holdAtLeast} or left by a crashed node, until they lapse. A shared name has the holder with the
   * longest left. It works during an outage too.
   */
  public Map<String, Holder> held() {
    return table.holders();
  }

  /** Closes every node, which ends its waits, and stops the fleet's thread and so its renewals. */
  @Override
  public void close() {
    closed = true;
    nodes.keySet().forEach(Locks::close);
    outsiderLeases.forEach(Lease::release);
    outsider.close();
    scheduler.stop();
  }

  private void takeAway(String name, boolean tellHolder) {
    Objects.requireNonNull(name, "name");
    scheduler.call(
        () -> {
          Collection<String> owners = table.owners(name);
          if (owners.isEmpty()) {
            throw found("Cannot lose '" + name + "': nobody holds it.");
          }
          if (tellHolder) {
            owners.forEach(outsiderStore::reportLoss);
            nodes.values().forEach(node -> owners.forEach(node::reportLoss));
          }
          scheduler.step(() -> owners.forEach(owner -> outsiderStore.release(name, owner)));
        });
  }

  private void change(Supplier<Set<FakeStore>> chosen, Health health) {
    scheduler.call(
        () -> {
          Set<FakeStore> stores = chosen.get();
          stores.forEach(store -> store.become(health));
          List<Wait> affected = waits.on(stores);
          if (health != Health.WELL) {
            affected.forEach(wait -> table.leaveQueue(wait.name(), wait.owner()));
          }
          scheduler.step(() -> affected.forEach(wait -> waits.followHolder(wait.name())));
          for (Wait wait : affected) {
            wait.listener().wake();
            scheduler.settle(); // One at a time, so that they keep their order.
          }
        });
  }

  private Set<FakeStore> everyNode(Health newcomers) {
    healthOfNewNodes = newcomers;
    return Set.copyOf(nodes.values());
  }

  private FakeStore storeOf(Locks node) {
    FakeStore store = nodes.get(Objects.requireNonNull(node, "node"));
    if (store == null) {
      throw new IllegalArgumentException(
          "That Locks is not a node of this fleet. Pass one that its node() returned.");
    }
    return store;
  }

  private FakeStore livingStoreOf(Locks node) {
    FakeStore store = storeOf(node);
    if (store.health() == Health.CRASHED) {
      throw found("That node has crashed, which is for good. For a restart, add a new node().");
    }
    return store;
  }

  private AssertionError found(String problem) {
    return new AssertionError(problem + " Held: " + held() + ". Waiting: " + waits.counts() + ".");
  }
}
