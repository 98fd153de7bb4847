package io.github.batonlock.redis.internal.lock;

import static io.github.batonlock.redis.internal.lock.Script.millis;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.InterruptSafe;
import io.github.batonlock.internal.Servers;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.connection.ConnectionPool;
import io.github.batonlock.redis.internal.connection.Transport;
import io.github.batonlock.redis.internal.lock.Router.Result;
import io.github.batonlock.redis.internal.topology.Topology;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The lock store on Redis. Each operation runs one Lua script through the {@link Router}, and this
 * class interprets the reply.
 *
 * <p>If a connection breaks, the router may send a script twice, and only the second reply arrives.
 * That is harmless if the second run succeeded. If it did not, the first run may have. Where that
 * is possible, the store throws rather than give an answer that may be wrong.
 */
final class RedisStore
    implements LockStore,
        Sharing,
        Inspection,
        Listing,
        BatchRenewal,
        WaitQueue,
        InterruptSafe,
        Servers {
  private static final String PLACE_LIFE_MILLIS = millis(PLACE_LIFE);
  private static final String UNWANTED_LIMIT = Integer.toString(UNWANTED_IN_A_ROW);

  // For a place that polls. Its grant is short because nothing shows that its process has died.
  private static final String POLLS = "-";
  private static final Duration POLLED_GRANT = Duration.ofSeconds(1);
  private static final long LONGEST_POLL_MILLIS = 250;

  /** The reply of {@code acquire.lua}. */
  private record Answer(Attempt attempt, List<?> notes) {}

  private final RedisOptions options;
  private final ReplicaWait replicaWait;
  private final GrantDispatcher grants;
  private final Router router;
  private final Inspector inspector;
  private final StartupCheck startupCheck;

  /** By name, the waiter here that polls and is next in the queue. */
  private final Map<String, Long> pollingNext = new ConcurrentHashMap<>();

  /** Callers of a multiplexed connection only wait for a future, and never touch the socket. */
  private final boolean multiplexed;

  private RedisStore(Transport transport, Topology topology, RedisOptions options) {
    this.options = options;
    this.replicaWait = new ReplicaWait(options.replicas());
    this.grants = new GrantDispatcher(options.prefix(), options.replicas() == 0);
    this.router = new Router(transport, topology, options, grants);
    this.inspector = new Inspector(router, options);
    this.startupCheck = new StartupCheck(router, options);
    this.multiplexed = ConnectionPool.isMultiplexed(transport, options);
  }

  static RedisStore open(Transport transport, Topology topology, RedisOptions options) {
    RedisStore store = new RedisStore(transport, topology, options);
    try {
      store.startupCheck.atOpen();
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return tryAcquire(name, owner, lease, 1);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    return acquire(keys(name), owner, lease, limit, deadline()).attempt;
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    Deadline leaseEnd = Deadline.after(lease);
    Result result =
        router.run(Script.RENEW, keys(name), replicaWait, deadline(), owner, millis(lease));
    return checked(result, result.reply().equals(1L), leaseEnd);
  }

  @Override
  public boolean release(String name, String owner) {
    return releaseOrPassOn(name, owner, false);
  }

  @Override
  public boolean passOn(String name, String owner) {
    return releaseOrPassOn(name, owner, true);
  }

  @Override
  public boolean releaseAfter(String name, String owner, Duration time) {
    return runRelease(Script.RELEASE_AFTER, keys(name), deadline(), owner, millis(time));
  }

  @Override
  public Optional<Holder> holder(String name) {
    return inspector.holder(keys(name));
  }

  @Override
  public LockStatus status(String name) {
    return inspector.status(keys(name));
  }

  @Override
  public List<LockStatus> held(String prefix, int limit) {
    return new LockScan(router, inspector, options, prefix, limit).run();
  }

  @Override
  public List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
    Deadline deadline = deadline();
    return renewals.stream().map(renewal -> renewInPipeline(renewal, deadline)).toList();
  }

  @Override
  public Place place(String name, String owner, Duration lease, int limit, Listener listener) {
    return new QueuePlace(keys(name), owner, lease, limit, grants.add(listener));
  }

  @Override
  public Object serverOf(String name) {
    return router.serverOf(keys(name));
  }

  @Override
  public Duration timeout() {
    return options.timeout();
  }

  /**
   * An ask that has spent its timeout waiting for a connection would break the one that it gets.
   */
  @Override
  public int asksAtOnce() {
    return multiplexed ? Integer.MAX_VALUE : ConnectionPool.FOR_ORDINARY_CALLS;
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    boolean offered =
        type.isInstance(this)
            && (type != WaitQueue.class || options.handover())
            && (type != InterruptSafe.class || multiplexed);
    return offered ? Optional.of(type.cast(this)) : Optional.empty();
  }

  @Override
  public void close() {
    router.close();
  }

  /** {@code place} is the script's arguments about the queue, if any. */
  private Answer acquire(
      Keys keys, String owner, Duration lease, int limit, Deadline deadline, String... place) {
    Script script = Limits.holders(limit) == 1 ? Script.ACQUIRE : Script.ACQUIRE_SHARED;
    List<String> args = new ArrayList<>(4 + place.length);
    if (script == Script.ACQUIRE_SHARED) {
      args.add(Integer.toString(limit));
    }
    Collections.addAll(args, owner, millis(lease), Integer.toString(options.replicas()));
    Collections.addAll(args, place);
    Deadline leaseEnd = Deadline.after(lease);
    Result result = router.run(script, keys, replicaWait, deadline, args.toArray(String[]::new));
    startupCheck.runIfPending();
    List<?> reply = result.reply() instanceof List<?> noted ? noted : List.of(result.reply());
    if (checked(result, reply.get(0) instanceof String, leaseEnd)) {
      return new Answer(
          Attempt.granted(Long.parseLong((String) reply.get(0))), reply.subList(1, reply.size()));
    }
    // "Busy" needs the replicas too. Without them, the key's owner may have failed its own acquire,
    // so nobody would be doing the work.
    replicaWait.confirm(result.server(), result.replies());
    Attempt busy = busy((Long) reply.get(0), (String) reply.get(1));
    return new Answer(busy, reply.subList(2, reply.size()));
  }

  /** The time is negative, and the holder empty, if it is not known. */
  private Attempt busy(long millis, String holder) {
    Attempt busy = millis < 0 ? Attempt.busy() : Attempt.busy(Duration.ofMillis(millis));
    return holder.isEmpty() || Keys.mayBeData(options.prefix(), holder)
        ? busy
        : busy.heldBy(holder);
  }

  private boolean releaseOrPassOn(String name, String owner, boolean unwanted) {
    Keys keys = keys(name);
    Deadline deadline = deadline();
    String channel = router.masterOf(keys, deadline).subscription.channel();
    return unwanted
        ? runRelease(Script.RELEASE, keys, deadline, owner, channel, UNWANTED_LIMIT)
        : runRelease(Script.RELEASE, keys, deadline, owner, channel);
  }

  private boolean runRelease(Script script, Keys keys, Deadline deadline, String... args) {
    Result result = router.run(script, keys, ReplicaWait.NONE, deadline, args);
    if (result.reply() instanceof String grantForThisClient) {
      grants.deliver(grantForThisClient);
      return true;
    }
    boolean released = result.reply().equals(1L);
    Long next = pollingNext.get(keys.name());
    if (released && next != null) {
      grants.wake(next); // No message can reach it, but it is in this process.
    }
    // The first run may have released the lock, which would be why the second found it gone.
    if (!released && result.repeated()) {
      throw firstAnswerLost(result);
    }
    return released;
  }

  /**
   * Returns {@code succeeded}, or throws if that answer cannot be trusted.
   *
   * <p>A success counts only once the replicas have confirmed it. A failure of a repeated request
   * counts only before {@code leaseEnd}. After that, the first run may have succeeded and its lease
   * expired before the second run.
   */
  private boolean checked(Result result, boolean succeeded, Deadline leaseEnd) {
    if (succeeded) {
      replicaWait.confirm(result.server(), result.replies());
    } else if (result.repeated() && leaseEnd.hasPassed()) {
      throw firstAnswerLost(result);
    }
    return succeeded;
  }

  private CompletableFuture<Boolean> renewInPipeline(Renewal renewal, Deadline deadline) {
    Keys keys = keys(renewal.name());
    try {
      RenewalPipeline pipeline = router.masterOf(keys, deadline).renewals;
      return pipeline.add(
          keys, renewal, () -> renew(renewal.name(), renewal.owner(), renewal.lease()));
    } catch (LockStoreException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private static LockStoreException firstAnswerLost(Result result) {
    return new StoreUnavailableException(
        "The connection to Redis at " + result.server() + " broke, and the answer was lost.", null);
  }

  private Keys keys(String name) {
    return Keys.of(options.prefix(), name);
  }

  private Deadline deadline() {
    return Deadline.after(options.timeout());
  }

  /** A place that is told of its grant if the subscription works, and otherwise polls for it. */
  private final class QueuePlace implements Place {
    private final Keys keys;
    private final String owner;
    private final Duration lease;
    private final int limit;
    private final long waiter;
    private final long madeAt = System.nanoTime();
    private long queuedAt;
    private boolean queued;
    private boolean stricterThanHolders;

    QueuePlace(Keys keys, String owner, Duration lease, int limit, long waiter) {
      this.keys = keys;
      this.owner = owner;
      this.lease = lease;
      this.limit = limit;
      this.waiter = waiter;
    }

    @Override
    public Attempt ask(long stamp) {
      Deadline deadline = deadline();
      if (!queued) {
        queuedAt = System.nanoTime();
      }
      queued = false;
      GrantSubscription subscription = router.masterOf(keys, deadline).subscription;
      if (!subscription.canTell(keys, deadline)) {
        return poll(stamp, deadline);
      }
      String place = describe(stamp, LONGEST_GRANT, subscription.channel());
      Answer answer = acquire(keys, owner, lease, limit, deadline, place, PLACE_LIFE_MILLIS);
      if (answer.notes.contains("untold")) {
        subscription.grantWasUntold();
      }
      queued = !answer.attempt.isGranted();
      stricterThanHolders = answer.notes.contains("stricter");
      return answer.attempt;
    }

    /**
     * While it is in the queue, the lock will wait for it. So it asks again after a sixteenth of
     * its time there, which keeps the lock's idle time a small share of the holder's.
     */
    private Attempt poll(long stamp, Deadline deadline) {
      String place = describe(stamp, POLLED_GRANT, POLLS);
      String waited = Long.toString((System.nanoTime() - madeAt) / 1_000);
      Answer answer =
          acquire(keys, owner, lease, limit, deadline, place, PLACE_LIFE_MILLIS, waited);
      queued = answer.notes.contains("next");
      stricterThanHolders = answer.notes.contains("stricter");
      if (!queued) {
        return answer.attempt;
      }
      pollingNext.put(keys.name(), waiter);
      long pause = Math.min((System.nanoTime() - queuedAt) / 16_000_000, LONGEST_POLL_MILLIS);
      long remaining = answer.attempt.remaining().map(Duration::toMillis).orElse(pause);
      return busy(Math.min(pause, remaining), answer.attempt.holder().orElse(""));
    }

    private String describe(long stamp, Duration longestGrant, String channel) {
      long grantMillis = Math.min(lease.toMillis(), longestGrant.toMillis());
      return grants.place(waiter, stamp, limit, grantMillis, channel);
    }

    @Override
    public Attempt takeOrLeave() {
      return acquire(keys, owner, lease, limit, deadline(), "leave").attempt;
    }

    @Override
    public boolean isQueued() {
      return queued;
    }

    @Override
    public boolean isStricterThanHolders() {
      return stricterThanHolders;
    }

    @Override
    public void close() {
      grants.remove(waiter);
      pollingNext.remove(keys.name(), waiter);
    }
  }
}
