package io.github.batonlock.sim;

import static io.github.batonlock.internal.WaitQueue.LONGEST_GRANT;
import static io.github.batonlock.internal.WaitQueue.PLACE_LIFE;
import static java.time.Duration.ZERO;

import io.github.batonlock.Holder;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.Attempt;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A correct store that shares and has a queue, on a clock of its own. Each call is one step. */
public final class Server {
  /** Tells a waiter of its grant. */
  interface Channel {
    /** A grant that lasts no time only wakes the waiter. */
    void publish(long fencingToken, Duration lasts);
  }

  /** What an owner asks for. */
  record Ask(String name, String owner, Duration lease, int limit) {}

  private record Entry(String owner, int limit, long token, long endsAt, long takenAt) {}

  private record Waiter(Ask ask, Channel channel, long lapsesAt) {}

  /**
   * The chance that a free name is handed over as by the Redis scripts of 0.1.0. They write a
   * sharing waiter in as an exclusive holder. It is only woken, and its next request shares.
   */
  public double oldHandOvers;

  private final World world;
  private final double drift;
  private final Map<String, Map<String, Entry>> locks = new HashMap<>();
  private final Map<String, Map<String, Waiter>> queues = new HashMap<>();
  private final Map<String, String> aliases = new HashMap<>();
  private final Map<String, Integer> unwantedInARow = new HashMap<>();
  private final Map<Long, String> ownersByToken = new HashMap<>();
  private long tokens;

  /** A drift of 0.01 makes the clock one percent fast. */
  public Server(World world, double drift) {
    this.world = world;
    this.drift = drift;
  }

  /** Without a channel, the caller does not join the queue. */
  Attempt acquire(Ask ask, Channel channel) {
    String name = ask.name;
    String owner = ask.owner;
    if (!holds(name, owner)) {
      letIn(name, owner);
    }
    Entry entry = holders(name).get(owner);
    if (entry != null || (isNext(name, owner) && fits(ask))) {
      queue(name).remove(owner);
      long token = entry != null && world.chance(0.5) ? entry.token : nextToken(owner);
      long takenAt = entry == null ? world.now() : entry.takenAt;
      long endsAt = now() + ask.lease.toNanos();
      holders(name).put(owner, new Entry(owner, ask.limit, token, endsAt, takenAt));
      letIn(name, null);
      return Attempt.granted(token);
    }
    if (channel != null) {
      queue(name).put(owner, new Waiter(ask, channel, now() + PLACE_LIFE.toNanos()));
    }
    return isNext(name, owner) ? Attempt.busy(remaining(inTheWayOf(ask))) : Attempt.busy();
  }

  Attempt takeOrLeave(Ask ask) {
    Attempt attempt = acquire(ask, null);
    queue(ask.name).remove(ask.owner);
    letIn(ask.name, null);
    return attempt;
  }

  boolean isStricterThanHolders(Ask ask) {
    Collection<Entry> holders = holders(ask.name).values();
    return !holders.isEmpty() && holders.stream().allMatch(entry -> entry.limit > ask.limit);
  }

  boolean renew(String name, String owner, Duration lease) {
    long endsAt = now() + lease.toNanos();
    return holders(name)
            .computeIfPresent(
                owner, (key, old) -> new Entry(owner, old.limit, old.token, endsAt, old.takenAt))
        != null;
  }

  boolean releaseAfter(String name, String owner, Duration time) {
    unwantedInARow.remove(name);
    queue(name).values().stream().limit(1).forEach(first -> first.channel.publish(0, ZERO));
    return renew(name, owner, time);
  }

  boolean release(String name, String owner, boolean unwanted) {
    queue(name).remove(owner);
    boolean held = holders(name).remove(owner) != null;
    if (held) {
      int inARow = unwanted ? unwantedInARow.getOrDefault(name, 0) + 1 : 0;
      unwantedInARow.put(name, inARow);
      Waiter last = queue(name).values().stream().reduce((a, b) -> b).orElse(null);
      if (WaitQueue.goesToLast(inARow) && last != null && fits(first(name).ask) && fits(last.ask)) {
        handOver(last);
      }
    }
    letIn(name, null);
    return held;
  }

  /** The one that has the longest left. */
  public Optional<Holder> holder(String name) {
    return holders(name).values().stream()
        .max(Comparator.comparingLong(Entry::endsAt))
        .map(entry -> Holder.of(entry.owner, remaining(entry)));
  }

  public int holderCount(String name) {
    return holders(name).size();
  }

  /** Forgets a lock, as an eviction does. */
  public void delete(String name) {
    world.log("store: forgets " + name);
    locks.remove(name);
  }

  /** Forgets one holder, and tells nobody. */
  void delete(String name, String owner) {
    world.log("store: forgets " + name + " of " + alias(owner));
    holders(name).remove(owner);
  }

  public int waiting(String name) {
    return queue(name).size();
  }

  Set<String> queuedOwners(String name) {
    return new HashSet<>(queue(name).keySet());
  }

  boolean holds(String name, String owner) {
    return holders(name).containsKey(owner);
  }

  String ownerOf(long token) {
    return ownersByToken.get(token);
  }

  /** The world's time when this holder was written in. */
  long takenAt(String name, String owner) {
    return holders(name).get(owner).takenAt;
  }

  /** A short name for traces. The id itself holds a real time and a random part. */
  String alias(String owner) {
    return aliases.computeIfAbsent(owner, key -> "#" + (aliases.size() + 1));
  }

  private boolean isNext(String name, String owner) {
    Waiter first = first(name);
    return first == null || first.ask.owner.equals(owner);
  }

  private Waiter first(String name) {
    return queue(name).values().stream().findFirst().orElse(null);
  }

  private boolean fits(Ask ask) {
    Collection<Entry> holders = holders(ask.name).values();
    return holders.size() < ask.limit && holders.stream().allMatch(h -> holders.size() < h.limit);
  }

  /** The holder whose lapse may make room. */
  private Entry inTheWayOf(Ask ask) {
    Comparator<Entry> byEnd = Comparator.comparingLong(Entry::endsAt);
    return holders(ask.name).values().stream()
        .min(ask.limit == 1 ? byEnd.reversed() : byEnd)
        .orElseThrow();
  }

  private long nextToken(String owner) {
    ownersByToken.put(++tokens, owner);
    return tokens;
  }

  /** Hands over to all at the front that fit, and stops at the caller's place, if it has one. */
  private void letIn(String name, String caller) {
    Waiter next;
    while ((next = first(name)) != null && fits(next.ask) && !next.ask.owner.equals(caller)) {
      handOver(next);
    }
  }

  private void handOver(Waiter next) {
    Ask ask = next.ask;
    boolean old = ask.limit > 1 && holders(ask.name).isEmpty() && world.chance(oldHandOvers);
    queue(ask.name).remove(ask.owner);
    Duration lasts = ask.lease.compareTo(LONGEST_GRANT) < 0 ? ask.lease : LONGEST_GRANT;
    long token = nextToken(ask.owner);
    long endsAt = now() + lasts.toNanos();
    holders(ask.name)
        .put(ask.owner, new Entry(ask.owner, old ? 1 : ask.limit, token, endsAt, world.now()));
    String how = old ? ", exclusively" : "";
    world.log(
        "store: hands " + ask.name + " to " + alias(ask.owner) + " with token " + token + how);
    next.channel.publish(token, old ? ZERO : lasts);
  }

  private Map<String, Entry> holders(String name) {
    Map<String, Entry> holders = locks.computeIfAbsent(name, key -> new LinkedHashMap<>());
    holders.values().removeIf(entry -> now() >= entry.endsAt);
    return holders;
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
