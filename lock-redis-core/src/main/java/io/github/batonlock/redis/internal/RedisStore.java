package io.github.batonlock.redis.internal;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.Router.Result;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The lock operations as scripts, and what their replies mean. */
final class RedisStore implements LockStore, Inspection, BatchRenewal, WaitQueue {
  private static final String PLACE_LIFE_MILLIS = millis(PLACE_LIFE);

  private final RedisOptions options;
  private final Replication replication;
  private final Inbox inbox;
  private final Router router;
  private final Greeting greeting;

  private RedisStore(Transport transport, Topology topology, RedisOptions options) {
    this.options = options;
    this.replication = new Replication(options.replicas());
    this.inbox = new Inbox(options.prefix(), options.replicas() == 0);
    this.router = new Router(transport, topology, options, inbox);
    this.greeting = new Greeting(router, options);
  }

  static RedisStore open(Transport transport, Topology topology, RedisOptions options) {
    RedisStore store = new RedisStore(transport, topology, options);
    try {
      store.greeting.atOpen();
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return acquire(keys(name), lease, deadline(), owner, millis(lease));
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    Deadline lapse = Deadline.after(lease);
    Result result =
        router.run(Script.RENEW, keys(name), replication, deadline(), owner, millis(lease));
    return isYes(result, result.reply().equals(1L), lapse);
  }

  @Override
  public boolean release(String name, String owner) {
    Result result = router.run(Script.RELEASE, keys(name), Replication.NONE, deadline(), owner);
    boolean released = result.reply().equals(1L);
    if (!released && result.repeated()) {
      throw firstAnswerLost(result);
    }
    return released;
  }

  @Override
  public Optional<Holder> holder(String name) {
    List<?> reply =
        (List<?>) router.run(Script.INSPECT, keys(name), Replication.NONE, deadline()).reply();
    if (reply.isEmpty()) {
      return Optional.empty();
    }
    long left = (Long) reply.get(1);
    return Optional.of(Holder.of((String) reply.get(0), left < 0 ? null : Duration.ofMillis(left)));
  }

  @Override
  public List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
    Deadline deadline = deadline();
    return renewals.stream().map(renewal -> renewInLane(renewal, deadline)).toList();
  }

  @Override
  public Place place(String name, String owner, Duration lease, Listener listener) {
    return new QueuePlace(keys(name), owner, lease, inbox.add(listener));
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    boolean offered = type.isInstance(this) && (type != WaitQueue.class || options.handover());
    return offered ? Optional.of(type.cast(this)) : Optional.empty();
  }

  @Override
  public void close() {
    router.close();
  }

  /** Rounded up, so that a lock never lapses early. */
  static String millis(Duration time) {
    return Long.toString(time.plusNanos(999_999).toMillis());
  }

  private Attempt acquire(Keys keys, Duration lease, Deadline deadline, String... args) {
    Deadline lapse = Deadline.after(lease);
    Result result = router.run(Script.ACQUIRE, keys, replication, deadline, args);
    greeting.afterContact();
    if (isYes(result, result.reply() instanceof String, lapse)) {
      return Attempt.granted(Long.parseLong((String) result.reply()));
    }
    // Without the replicas, the key's owner may itself be failing to acquire, and doing no work.
    replication.confirm(result.server(), result.pipeline());
    long left = (Long) result.reply();
    return left < 0 ? Attempt.busy() : Attempt.busy(Duration.ofMillis(left));
  }

  /**
   * A yes must have reached the replicas. A no to a repeated request stands only while a yes to the
   * first could not have lapsed yet.
   */
  private boolean isYes(Result result, boolean yes, Deadline lapse) {
    if (yes) {
      replication.confirm(result.server(), result.pipeline());
    } else if (result.repeated() && lapse.hasPassed()) {
      throw firstAnswerLost(result);
    }
    return yes;
  }

  private CompletableFuture<Boolean> renewInLane(Renewal renewal, Deadline deadline) {
    Keys keys = keys(renewal.name());
    try {
      RenewalLane lane = router.masterOf(keys, deadline).renewals;
      return lane.add(keys, renewal, () -> renew(renewal.name(), renewal.owner(), renewal.lease()));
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

  private final class QueuePlace implements Place {
    private final Keys keys;
    private final String owner;
    private final Duration lease;
    private final long waiter;
    private boolean queued;

    QueuePlace(Keys keys, String owner, Duration lease, long waiter) {
      this.keys = keys;
      this.owner = owner;
      this.lease = lease;
      this.waiter = waiter;
    }

    @Override
    public Attempt ask(long stamp) {
      Deadline deadline = deadline();
      queued = false;
      Subscription subscription = router.masterOf(keys, deadline).subscription;
      if (!subscription.isWorthQueueing(deadline)) {
        return acquire(keys, lease, deadline, owner, millis(lease));
      }
      long grantMillis = Math.min(lease.toMillis(), LONGEST_GRANT.toMillis());
      String place = inbox.place(waiter, stamp, grantMillis, subscription.channel());
      Attempt attempt =
          acquire(keys, lease, deadline, owner, millis(lease), place, PLACE_LIFE_MILLIS);
      queued = !attempt.isGranted();
      return attempt;
    }

    @Override
    public boolean isQueued() {
      return queued;
    }

    @Override
    public void close() {
      inbox.remove(waiter);
    }
  }
}
