package io.github.batonlock.chaos;

import static io.github.batonlock.chaos.Fault.Kind.BLACK_HOLE;
import static io.github.batonlock.chaos.Fault.Kind.CUT;
import static io.github.batonlock.chaos.Fault.Kind.DEAF_SUBSCRIBER;
import static io.github.batonlock.chaos.Fault.Kind.FREEZE;
import static io.github.batonlock.chaos.Fault.Kind.KILL;
import static io.github.batonlock.chaos.Fault.Kind.LOSE_REPLIES;
import static io.github.batonlock.chaos.Fault.Kind.REFUSE;
import static io.github.batonlock.chaos.Fault.Kind.SLOW;
import static io.github.batonlock.chaos.Fault.Kind.STALL;

import io.github.batonlock.chaos.Fault.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The faults of a seed. They are dealt from a shuffled deck, so each deck has every kind. */
final class Plan {
  static final int DECK = 24;

  private static final List<Kind> OF_WORKERS =
      List.of(
          CUT,
          CUT,
          REFUSE,
          REFUSE,
          STALL,
          STALL,
          STALL,
          SLOW,
          BLACK_HOLE,
          BLACK_HOLE,
          DEAF_SUBSCRIBER,
          LOSE_REPLIES,
          LOSE_REPLIES,
          LOSE_REPLIES,
          FREEZE,
          FREEZE,
          FREEZE,
          KILL);

  private final Topology topology;
  private final int workers;
  private final Random random;
  private final List<Kind> deck = new ArrayList<>();

  Plan(Topology topology, int workers, long seed) {
    this.topology = topology;
    this.workers = workers;
    this.random = new Random(seed * 31 + topology.toString().hashCode());
  }

  Fault next() {
    if (deck.isEmpty()) {
      deck.addAll(OF_WORKERS);
      deck.addAll(topology.faults());
      // Nothing listens on MariaDB, and a proxy cannot tell which encrypted connection does.
      if (topology == Topology.MARIADB || topology.hasTls()) {
        Collections.replaceAll(deck, DEAF_SUBSCRIBER, BLACK_HOLE);
      }
      Collections.shuffle(deck, random);
    }
    Kind kind = deck.remove(0);
    int targets = kind.hitsStore() ? Name.values().length : workers;
    return new Fault(kind, random.nextInt(targets), millis(kind), random.nextInt(600));
  }

  private int millis(Kind kind) {
    return switch (kind) {
      // Well under 2 s. After that Sentinel would fail over by itself, and no journal would say so.
      case FREEZE_REDIS -> random.nextInt(100, 700);
      // Long enough for short leases and waiters' places to lapse on the replica, so that it will
      // grant the lock to someone else.
      case LAGGING_FAILOVER -> random.nextInt(3_800, 4_300);
      case CRASH, RESTART_STALE, MOVE_SLOT -> random.nextInt(1_500);
      // Long enough for a pool that backs off between its attempts to reach its longest pause.
      case OUTAGE -> random.nextInt(5_000, 7_000);
      case RESTART, RESTART_EMPTY, RESTART_SENTINEL -> random.nextInt(300);
      default -> shorterOrLongerThanALease();
    };
  }

  private int shorterOrLongerThanALease() {
    int percentile = random.nextInt(100);
    if (percentile < 60) {
      return random.nextInt(50, 900);
    }
    return percentile < 98 ? random.nextInt(900, 2_500) : random.nextInt(6_000, 7_000);
  }
}
