package io.github.batonlock.sim;

import static io.github.batonlock.sim.World.MS;
import static io.github.batonlock.sim.World.NEVER;

import io.github.batonlock.StoreUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Delays, drops, repeats and so reorders messages, and pauses its node while they are under way.
 *
 * <p>Each node gets a few kinds of trouble in plenty and none of the rest. A little of everything
 * finds far less: harm takes several faults of the right kinds in a row, and no other between them.
 */
final class FaultyNetwork implements Network {
  private enum Trouble {
    REFUSAL(0.3),
    LATE_REQUEST(0.5),
    LOST_REQUEST(0.3),
    REPEATED_REQUEST(0.9),
    LATE_REPLY(0.7),
    LOST_REPLY(0.3),
    LOST_RENEWAL(0.7),
    LATE_GRANT(0.9),
    LOST_GRANT(0.5),
    REPEATED_GRANT(0.9),
    NO_SUBSCRIPTION(0.5),
    CUT(0.2),
    PAUSE(0.1);

    final double highestRate;

    Trouble(double highestRate) {
      this.highestRate = highestRate;
    }
  }

  /** Troubles that do their harm together, and that chance seldom picks without others. */
  private static final List<List<Trouble>> MIXES =
      List.of(
          List.of(Trouble.REPEATED_REQUEST, Trouble.LATE_REPLY),
          List.of(Trouble.REPEATED_REQUEST, Trouble.LOST_RENEWAL),
          List.of(Trouble.LATE_GRANT, Trouble.REPEATED_GRANT, Trouble.REFUSAL));

  private final World world;
  private final SimulatedProcess node;
  private final long lease;
  private final Consumer<Request> onHandOver;
  private final Map<Trouble, Double> rates = new EnumMap<>(Trouble.class);
  private long cutUntil;

  /** {@code share} is the chance of a mix, or else of each kind of trouble. Zero is healthy. */
  FaultyNetwork(SimulatedProcess node, long lease, double share, Consumer<Request> onHandOver) {
    this.world = node.world;
    this.node = node;
    this.lease = lease;
    this.onHandOver = onHandOver;
    if (world.chance(share)) {
      world.oneOf(MIXES).forEach(t -> rates.put(t, t.highestRate));
    } else {
      for (Trouble trouble : Trouble.values()) {
        if (world.chance(share)) {
          rates.put(trouble, world.chance(0.7) ? trouble.highestRate : trouble.highestRate / 4);
        }
      }
    }
    world.log(node.name + " has the troubles " + rates);
  }

  @Override
  public List<Trip> carry(Request request) {
    if (strikes(Trouble.PAUSE)) {
      Duration pause = Duration.ofNanos(longDelay());
      world.at(world.now() + world.random(2 * MS), () -> node.pause(pause));
    }
    if (strikes(Trouble.REFUSAL)) {
      throw new StoreUnavailableException("Connection refused", null);
    }
    if (world.now() < cutUntil
        || strikes(Trouble.LOST_REQUEST)
        || (request.kind == Request.Kind.RENEW && strikes(Trouble.LOST_RENEWAL))) {
      return List.of();
    }
    if (strikes(Trouble.CUT)) {
      cutUntil = world.now() + longDelay();
    }
    List<Trip> trips = new ArrayList<>();
    for (long there : copies(Trouble.LATE_REQUEST, Trouble.REPEATED_REQUEST)) {
      trips.add(new Trip(there, strikes(Trouble.LOST_REPLY) ? NEVER : delay(Trouble.LATE_REPLY)));
    }
    return trips;
  }

  @Override
  public List<Long> announce(Request waiter) {
    onHandOver.accept(waiter);
    return strikes(Trouble.LOST_GRANT)
        ? List.of()
        : copies(Trouble.LATE_GRANT, Trouble.REPEATED_GRANT);
  }

  @Override
  public boolean isSubscribed() {
    return !strikes(Trouble.NO_SUBSCRIPTION);
  }

  private List<Long> copies(Trouble late, Trouble repeated) {
    List<Long> delays = new ArrayList<>(List.of(delay(late)));
    while (delays.size() < 3 && strikes(repeated)) {
      delays.add(longDelay());
    }
    return delays;
  }

  private long delay(Trouble late) {
    return strikes(late) ? longDelay() : MS / 10 + world.random(MS / 2);
  }

  /** The dangerous delays are those of about a lease. */
  private long longDelay() {
    return world.random(world.chance(0.3) ? lease : 3 * lease);
  }

  private boolean strikes(Trouble trouble) {
    return world.chance(rates.getOrDefault(trouble, 0.0));
  }
}
