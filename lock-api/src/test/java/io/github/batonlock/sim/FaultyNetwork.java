package io.github.batonlock.sim;

import static io.github.batonlock.sim.World.MS;
import static io.github.batonlock.sim.World.NEVER;

import io.github.batonlock.StoreUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Delays, drops, repeats and so reorders messages, and pauses its node while they are under way.
 * Delays reach a few leases, since the dangerous ones are those near a lease's length.
 */
final class FaultyNetwork implements Network {
  private final World world;
  private final Node node;
  private final long lease;
  private final double rate;
  private final Consumer<Request> onHandOver;
  private long cutUntil;

  /** The rate is the share of messages that each kind of fault hits. */
  FaultyNetwork(Node node, long lease, double rate, Consumer<Request> onHandOver) {
    this.world = node.world;
    this.node = node;
    this.lease = lease;
    this.rate = rate;
    this.onHandOver = onHandOver;
  }

  @Override
  public List<Trip> carry(Request request) {
    if (world.chance(rate / 10)) {
      Duration pause = Duration.ofNanos(longDelay());
      world.at(world.now() + world.random(2 * MS), () -> node.pause(pause));
    }
    if (world.chance(rate / 20)) {
      cutUntil = world.now() + longDelay();
    }
    if (world.chance(rate / 2)) {
      throw new StoreUnavailableException("Connection refused", null);
    }
    List<Trip> trips = new ArrayList<>();
    for (long there : copies()) {
      trips.add(new Trip(there, world.chance(rate / 2) ? NEVER : delay()));
    }
    return trips;
  }

  @Override
  public List<Long> announce(Request waiter) {
    onHandOver.accept(waiter);
    return copies();
  }

  private List<Long> copies() {
    if (world.now() < cutUntil || world.chance(rate / 2)) {
      return List.of();
    }
    return world.chance(rate) ? List.of(delay(), longDelay()) : List.of(delay());
  }

  private long delay() {
    return world.chance(rate) ? longDelay() : MS / 10 + world.random(MS / 2);
  }

  private long longDelay() {
    return world.random(world.chance(0.5) ? lease / 2 : 3 * lease);
  }
}
