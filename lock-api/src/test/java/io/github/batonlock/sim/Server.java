package io.github.batonlock.sim;

import static io.github.batonlock.internal.WaitQueue.LONGEST_GRANT;
import static io.github.batonlock.internal.WaitQueue.PLACE_LIFE;

import io.github.batonlock.Holder;
import io.github.batonlock.spi.Attempt;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A correct store with a queue, on a clock of its own. Each call is one step. */
public final class Server {
  /** Tells a waiter of its grant. */
  interface Channel {
    void publish(long fencingToken, Duration lasts);
  }

  private record Entry(String owner, long token, long endsAt, long takenAt) {}

  private record Waiter(String owner, Duration lease, Channel channel, long lapsesAt) {}

  private final World world;
  private final double drift;
  private final Map<String, Entry> locks = new HashMap<>();
  private final Map<String, Map<String, Waiter>> queues = new HashMap<>();
  private final Map<String, String> aliases = new HashMap<>();
  private long tokens;

  /** A drift of 0.01 makes the clock one percent fast. */
  public Server(World world, double drift) {
    this.world = world;
    this.drift = drift;
  }

  /** Without a channel, the caller does not join the queue. */
  Attempt acquire(String name, String owner, Duration lease, Channel channel) {
    if (live(name) == null && !isNext(name, owner)) {
      handOver(name);
    }
    Entry entry = live(name);
    if (entry == null || entry.owner.equals(owner)) {
      queue(name).remove(owner);
      long token = entry != null && world.chance(0.5) ? entry.token : ++tokens;
      long takenAt = entry == null ? world.now() : entry.takenAt;
      locks.put(name, new Entry(owner, token, now() + lease.toNanos(), takenAt));
      return Attempt.granted(token);
    }
    if (channel != null) {
      queue(name).put(owner, new Waiter(owner, lease, channel, now() + PLACE_LIFE.toNanos()));
    }
    return isNext(name, owner) ? Attempt.busy(remaining(entry)) : Attempt.busy();
  }

  boolean renew(String name, String owner, Duration lease) {
    if (!holds(name, owner)) {
      return false;
    }
    Entry entry = live(name);
    locks.put(name, new Entry(owner, entry.token, now() + lease.toNanos(), entry.takenAt));
    return true;
  }

  boolean release(String name, String owner) {
    queue(name).remove(owner);
    if (!holds(name, owner)) {
      return false;
    }
    locks.remove(name);
    handOver(name);
    return true;
  }

  public Optional<Holder> holder(String name) {
    return Optional.ofNullable(live(name)).map(entry -> Holder.of(entry.owner, remaining(entry)));
  }

  /** Forgets a lock, as an eviction does. */
  public void delete(String name) {
    world.log("store: forgets " + name);
    locks.remove(name);
  }

  public int waiting(String name) {
    return queue(name).size();
  }

  boolean holds(String name, String owner) {
    Entry entry = live(name);
    return entry != null && entry.owner.equals(owner);
  }

  /** The world's time when the present holder was written in. */
  long takenAt(String name) {
    return locks.get(name).takenAt;
  }

  /** A short name for traces. The id itself holds a real time and a random part. */
  String alias(String owner) {
    return aliases.computeIfAbsent(owner, key -> "#" + (aliases.size() + 1));
  }

  private boolean isNext(String name, String owner) {
    return queue(name).keySet().stream().findFirst().orElse(owner).equals(owner);
  }

  private void handOver(String name) {
    Waiter first = queue(name).values().stream().findFirst().orElse(null);
    if (first == null) {
      return;
    }
    queue(name).remove(first.owner);
    Duration lasts = first.lease.compareTo(LONGEST_GRANT) < 0 ? first.lease : LONGEST_GRANT;
    locks.put(name, new Entry(first.owner, ++tokens, now() + lasts.toNanos(), world.now()));
    world.log("store: hands " + name + " to " + alias(first.owner) + " with token " + tokens);
    first.channel.publish(tokens, lasts);
  }

  private Entry live(String name) {
    Entry entry = locks.get(name);
    return entry != null && now() < entry.endsAt ? entry : null;
  }

  private Map<String, Waiter> queue(String name) {
    Map<String, Waiter> queue = queues.computeIfAbsent(name, key -> new LinkedHashMap<>());
    queue.values().removeIf(waiter -> now() >= waiter.lapsesAt);
    return queue;
  }

  private Duration remaining(Entry entry) {
    return Duration.ofNanos(entry.endsAt - now());
  }

  private long now() {
    return world.now() + (long) (world.now() * drift);
  }
}
