package io.github.batonlock.sim;

import java.util.Map;
import java.util.Optional;

/** One seeded run of the real engine in a simulated world, and what the judge made of it. */
public abstract class Scenario {
  /** The kinds of run. */
  public enum Kind {
    /** Exclusive locks on a faulty network. */
    FAULTS,
    /** The same, with shared locks, groups and elections among them. */
    MIXED,
    OVERLOAD;

    Scenario run(long seed) {
      Scenario scenario =
          this == OVERLOAD ? new Overload(seed) : new Simulation(seed, this == MIXED);
      try (World world = scenario.world) {
        scenario.play();
      } catch (AssertionError | RuntimeException e) {
        scenario.judge().check(false, Fault.CRASH, e.toString());
      }
      return scenario;
    }
  }

  final World world;
  private final long seed;

  Scenario(long seed) {
    this.seed = seed;
    this.world = new World(seed);
  }

  /** For {@link PatchedEngine}, so in types that all class loaders share. */
  public static Optional<Map.Entry<Integer, String>> firstRunWith(
      String kind, String fault, int seeds) {
    for (int seed = 1; seed <= seeds; seed++) {
      Scenario scenario = Kind.valueOf(kind).run(seed);
      if (scenario.faults().containsKey(Fault.valueOf(fault))) {
        return Optional.of(Map.entry(seed, scenario.report()));
      }
    }
    return Optional.empty();
  }

  abstract void play();

  abstract Judge judge();

  final Map<Fault, String> faults() {
    return judge().faults;
  }

  final Map<String, Long> counts() {
    return judge().counts;
  }

  final String report() {
    return "Seed %d: %s%nTo run it alone: -Dsimulation.first=%d -Dsimulation.seeds=1%n%s"
        .formatted(seed, faults(), seed, world.trace());
  }
}
