package io.github.batonlock.sim;

import static io.github.batonlock.sim.World.NEVER;

import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.sim.Request.Kind;
import io.github.batonlock.sim.Server.Ask;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** One node's connection to the {@link Server}: the store that the engine is given. */
public final class SimulatedStore implements LockStore, Sharing {
  private static final int MOST_IN_FLIGHT = 32;

  public final SimulatedProcess node;
  public final List<Request> requests = new ArrayList<>();
  public final List<Integer> batchSizes = new ArrayList<>();
  public Network network = Network.HEALTHY;
  public Duration timeout = Duration.ofSeconds(2);

  /** An interrupt ends the wait for a reply, as on Lettuce, or is ignored, as on Jedis. */
  public boolean interruptible = true;

  private final World world;
  private final Server server;
  private final Map<Class<?>, Object> abilities = new HashMap<>();
  private final Map<String, Long> heardAt = new HashMap<>();
  private int openPlaces;
  private int closes;
  private int inFlight;
  private long saturatedAt = -1;

  public SimulatedStore(SimulatedProcess node, Server server) {
    this.node = node;
    this.world = node.world;
    this.server = server;
    with(Scheduler.class, node);
  }

  public <T> SimulatedStore with(Class<T> type, T ability) {
    abilities.put(type, ability);
    return this;
  }

  public SimulatedStore withQueue() {
    return with(WaitQueue.class, new Queue());
  }

  public SimulatedStore withBatches() {
    return with(BatchRenewal.class, this::renewAll);
  }

  public SimulatedStore withInspection() {
    return with(
        Inspection.class,
        name -> call(request(Kind.INSPECT, name, "", null), request -> server.holder(name)));
  }

  public List<Request> requests(Kind kind) {
    return requests.stream().filter(request -> request.kind == kind).toList();
  }

  public int closes() {
    return closes;
  }

  public int openPlaces() {
    return openPlaces;
  }

  /** Whether an acquire of the name was answered, or a grant of it announced, since that time. */
  boolean heardOf(String name, long since) {
    return heardAt.getOrDefault(name, -1L) >= since;
  }

  /** Whether the engine has had as many requests under way as it allows, since that time. */
  boolean wasSaturatedSince(long time) {
    return inFlight >= MOST_IN_FLIGHT || saturatedAt >= time;
  }

  Request firstRequestBy(String owner) {
    return requests.stream()
        .filter(request -> request.owner.equals(owner))
        .findFirst()
        .orElseThrow();
  }

  Request latestAcquireBy(String owner) {
    for (int i = requests.size() - 1; ; i--) {
      Request request = requests.get(i);
      if (request.kind == Kind.ACQUIRE && request.owner.equals(owner)) {
        return request;
      }
    }
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return tryAcquire(name, owner, lease, 1);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    Ask ask = new Ask(name, owner, lease, limit);
    return call(request(ask), request -> server.acquire(ask, null));
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return call(request(Kind.RENEW, name, owner, lease), this::runRenewal);
  }

  @Override
  public boolean release(String name, String owner) {
    return release(name, owner, false);
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return Optional.ofNullable(type.cast(abilities.get(type)));
  }

  @Override
  public void close() {
    refuseIfInterrupted();
    closes++;
  }

  private boolean release(String name, String owner, boolean unwanted) {
    AtomicReference<Boolean> firstAnswer = new AtomicReference<>();
    return call(
        request(Kind.RELEASE, name, owner, null),
        request -> {
          firstAnswer.compareAndSet(null, server.release(name, owner, unwanted));
          return firstAnswer.get();
        });
  }

  private List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
    batchSizes.add(renewals.size());
    Map<Request, CompletableFuture<Boolean>> replies = new LinkedHashMap<>();
    for (Renewal renewal : renewals) {
      Request request = request(Kind.RENEW, renewal.name(), renewal.owner(), renewal.lease());
      replies.put(request, send(request, this::runRenewal));
    }
    // Only now, because the engine sees no answer of a batch that was refused half-way.
    return replies.entrySet().stream()
        .map(sent -> sent.getValue().thenApply(answer -> answered(sent.getKey(), answer)))
        .toList();
  }

  private boolean runRenewal(Request request) {
    return server.renew(request.name, request.owner, request.lease);
  }

  private Request request(Ask ask) {
    return request(Kind.ACQUIRE, ask.name(), ask.owner(), ask.lease());
  }

  private Request request(Kind kind, String name, String owner, Duration lease) {
    Request request = new Request(kind, name, owner, lease, world.now());
    requests.add(request);
    if (closes > 0) {
      breach("The store was used after it was closed.");
    }
    if (lease != null && (lease.toMillis() < 1 || lease.toNanos() % World.MS != 0)) {
      breach("The store was asked for " + lease + ", which is not whole milliseconds.");
    }
    return request;
  }

  /** Thrown from an event, where the engine cannot take it for a failure of the store. */
  private void breach(String message) {
    world.at(
        world.now(),
        () -> {
          throw new IllegalStateException(message);
        });
  }

  private <T> T call(Request request, Function<Request, T> step) {
    refuseIfInterrupted();
    CompletableFuture<T> reply = send(request, step);
    World.Fiber caller = world.current();
    inFlight++;
    var unused =
        reply.whenComplete(
            (answer, failure) -> {
              saturatedAt = inFlight-- >= MOST_IN_FLIGHT ? world.now() : saturatedAt;
              caller.unpark();
            });
    while (interruptible && !reply.isDone()) {
      world.park(NEVER);
      refuseIfInterrupted();
    }
    world.await(reply::isDone, NEVER);
    if (reply.isCompletedExceptionally()) {
      throw new StoreUnavailableException("Timed out", null);
    }
    return answered(request, reply.join());
  }

  private void refuseIfInterrupted() {
    if (interruptible && Thread.currentThread().isInterrupted()) {
      throw new StoreUnavailableException("Interrupted", null);
    }
  }

  private <T> T answered(Request request, T answer) {
    request.answer = answer;
    request.answeredAt = world.now();
    if (request.kind == Kind.ACQUIRE) {
      heardAt.put(request.name, world.now());
    }
    return answer;
  }

  private <T> CompletableFuture<T> send(Request request, Function<Request, T> step) {
    String what = describe(request);
    world.log(node.name + ": sends " + what);
    CompletableFuture<T> reply = new CompletableFuture<>();
    if (network == Network.INSTANT) {
      return CompletableFuture.completedFuture(step.apply(request));
    }
    for (Network.Trip trip : network.carry(request)) {
      world.at(
          world.now() + trip.there(),
          () -> {
            T answer = step.apply(request);
            world.log("store: runs " + what + ": " + answer);
            node.at(
                trip.back() == NEVER ? NEVER : world.now() + trip.back(),
                () -> {
                  if (!reply.isDone()) {
                    world.log(node.name + ": hears of " + what + ": " + answer);
                    reply.complete(answer);
                  }
                });
          });
    }
    node.at(
        world.now() + timeout.toNanos(),
        () -> {
          if (!reply.isDone()) {
            world.log(node.name + ": times out on " + what);
            reply.completeExceptionally(new StoreUnavailableException("Timed out", null));
          }
        });
    return reply;
  }

  private String describe(Request request) {
    String lease = request.lease == null ? "" : " for " + request.lease.toMillis() + " ms";
    String id = " (" + node.name + requests.size() + ")";
    return request.kind + " " + request.name + " as " + server.alias(request.owner) + lease + id;
  }

  private final class Queue implements WaitQueue {
    @Override
    public Place place(String name, String owner, Duration lease, int limit, Listener listener) {
      return new QueuePlace(new Ask(name, owner, lease, limit), listener);
    }

    @Override
    public boolean passOn(String name, String owner) {
      return release(name, owner, true);
    }

    @Override
    public boolean releaseAfter(String name, String owner, Duration time) {
      return call(
          request(Kind.RENEW, name, owner, time),
          request -> server.releaseAfter(name, owner, time));
    }
  }

  private final class QueuePlace implements WaitQueue.Place {
    private final Ask ask;
    private final WaitQueue.Listener listener;
    private boolean open = true;
    private boolean queued;
    private boolean stricter;

    QueuePlace(Ask ask, WaitQueue.Listener listener) {
      this.ask = ask;
      this.listener = listener;
      openPlaces++;
    }

    @Override
    public Attempt ask(long stamp) {
      queued = network.isSubscribed();
      if (!queued) {
        return tryAcquire(ask.name(), ask.owner(), ask.lease(), ask.limit());
      }
      return call(
          request(ask),
          request -> {
            Attempt attempt =
                server.acquire(ask, (token, lasts) -> announce(request, stamp, token, lasts));
            stricter = server.isStricterThanHolders(ask);
            return attempt;
          });
    }

    @Override
    public Attempt takeOrLeave() {
      return call(request(ask), request -> server.takeOrLeave(ask));
    }

    @Override
    public boolean isStricterThanHolders() {
      return stricter;
    }

    @Override
    public boolean isQueued() {
      return queued;
    }

    @Override
    public void close() {
      open = false;
      openPlaces--;
    }

    private void announce(Request request, long stamp, long token, Duration lasts) {
      for (long delay : network.announce(request)) {
        node.at(
            world.now() + delay,
            () -> {
              if (open && lasts.isZero()) {
                listener.wake();
              } else if (open) {
                heardAt.put(ask.name(), world.now());
                world.log(node.name + ": hears of grant " + token + " for stamp " + stamp);
                listener.granted(stamp, token, lasts);
              }
            });
      }
    }
  }
}
