package io.github.batonlock.sim;

import static io.github.batonlock.internal.WaitQueue.LONGEST_GRANT;
import static io.github.batonlock.sim.World.MS;
import static io.github.batonlock.sim.World.NEVER;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockException;
import io.github.batonlock.spi.Attempt;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;

/** Watches the leases of a run through the public API, and compares them with the store. */
final class Judge {
  final Map<Fault, String> faults = new EnumMap<>(Fault.class);
  final Map<String, Long> counts = new TreeMap<>();

  private final World world;
  private final Server server;
  private final boolean calm;
  private final List<Holding> holdings = new ArrayList<>();
  private final Map<String, Holding> latest = new HashMap<>();

  Judge(World world, Server server, boolean calm) {
    this.world = world;
    this.server = server;
    this.calm = calm;
  }

  void count(String what) {
    counts.merge(what, 1L, Long::sum);
  }

  void check(boolean holds, Fault fault, String otherwise) {
    if (!holds && faults.putIfAbsent(fault, otherwise) == null) {
      world.log("!!! " + fault + ": " + otherwise);
    }
  }

  /** Called as a lease reaches the application. */
  Holding granted(SimulatedStore client, Lease lease, long atLeast, long atMost) {
    Request request = client.latestAcquireBy(server.ownerOf(lease.fencingToken()));
    Holding holding = new Holding(client, request, lease, atLeast, atMost);
    world.log(client.node.name + ": GETS " + holding);
    count("grants");
    if (holding.isHandedOver()) {
      count("grants by hand-over");
    }
    // A pause on the way to the application can outlast the lease, and let later holders by.
    boolean overtaken = !lease.isValid() && client.node.pausedSince(request.sentAt);
    for (Holding earlier : holdings) {
      if (earlier.lease.name().equals(lease.name()) && !overtaken) {
        earlier.checkSuccessor(holding);
      }
    }
    if (calm && server.holds(lease.name(), request.owner)) {
      long slept = world.now() - server.takenAt(lease.name());
      check(slept < 5 * MS, Fault.NO_PROGRESS, holding + " was slow to notice its grant");
    }
    holdings.add(holding);
    latest.put(lease.name(), holding);
    lease.onLost(holding::told);
    probeAll();
    return holding;
  }

  boolean reachedCaller(String owner) {
    return holdings.stream().anyMatch(holding -> holding.request.owner.equals(owner));
  }

  /** Makes the store forget a lock that is in use. Its holder is no longer promised exclusion. */
  void displace(String name) {
    Holding holding = latest.get(name);
    if (holding != null && server.holds(name, holding.request.owner)) {
      holding.displaced = true;
      server.delete(name);
    }
  }

  void probeAll() {
    Map<String, Holding> valid = new HashMap<>();
    for (Holding holding : holdings) {
      if (holding.probe() && !holding.displaced) {
        Holding other = valid.put(holding.lease.name(), holding);
        if (other != null) {
          check(false, Fault.TWO_VALID_LEASES, other + " and " + holding + " are both valid");
        }
      }
    }
  }

  /** Called when all is quiet. */
  void checkListeners() {
    for (Holding holding : holdings) {
      int due = holding.protectedToTheEnd ? 0 : 1;
      check(holding.told == due, Fault.LISTENER, holding + " was told " + holding.told + " times");
    }
  }

  /** The time for which a grant may be relied on, as the design states it. */
  private static long lessMargin(long granted) {
    return granted - granted / 100 - Math.min(granted / 10, 50 * MS);
  }

  /** One lease, and what has been seen of it. */
  final class Holding {
    private final SimulatedStore client;
    private final Request request;
    private final Lease lease;
    private final long atLeast;
    private final long atMost;
    private final long grantedAt = world.now();
    private long invalidAt = NEVER;
    private boolean displaced;
    private boolean releasing;
    private boolean protectedToTheEnd;
    private int told;

    private Holding(
        SimulatedStore client, Request request, Lease lease, long atLeast, long atMost) {
      this.client = client;
      this.request = request;
      this.lease = lease;
      this.atLeast = atLeast;
      this.atMost = atMost;
    }

    boolean probe() {
      if (!lease.isValid()) {
        invalidAt = Math.min(invalidAt, world.now());
        return false;
      }
      expect(invalidAt == NEVER, Fault.VALID_AGAIN, "is valid again");
      expect(world.now() - grantedAt < atMost, Fault.MAXIMUM_EXCEEDED, "outlasts holdAtMost");
      boolean inStore = server.holds(lease.name(), request.owner);
      expect(inStore || displaced, Fault.UNPROTECTED, "is valid, but not in the store");
      return true;
    }

    /** A confirmation that returns must have found the lock in the store. */
    void confirm(boolean async) {
      long began = world.now();
      try {
        if (async) {
          world.join(lease.confirmAsync());
        } else {
          lease.confirm();
        }
        count("confirmations");
        boolean found = renewals().stream().anyMatch(renewal -> renewal.sentAt >= began);
        expect(found, Fault.UNPROTECTED, "was confirmed, but not by the store");
      } catch (LockException | CompletionException e) {
        probe();
      }
    }

    void release(boolean async) {
      world.log(client.node.name + ": RELEASES " + this);
      releasing = true;
      protectedToTheEnd = async ? world.join(lease.releaseAsync()) : lease.release();
      expect(!probe(), Fault.VALID_AGAIN, "is valid after its release");
    }

    private void checkSuccessor(Holding next) {
      if (next.lease.fencingToken() <= lease.fencingToken()) {
        check(false, Fault.TOKEN_FELL, next + " comes after " + this);
      }
      if (!displaced) {
        boolean keptMinimum = world.now() - request.sentAt >= atLeast - atLeast / 100;
        expect(keptMinimum, Fault.MINIMUM_CUT_SHORT, "did not keep the lock for its minimum");
        boolean knows = releasing || told > 0 || client.node.pausedSince(grantedAt);
        expect(knows, Fault.LISTENER, "was not told before the next holder got in");
      }
    }

    private void told(LeaseLostException loss) {
      world.log(client.node.name + ": LOSES " + this + ": " + loss.reason());
      told++;
      count("losses, " + loss.reason());
      expect(!probe(), Fault.VALID_AGAIN, "is valid while its loss is told");
      boolean happened =
          switch (loss.reason()) {
            case GONE -> displaced;
            case NOT_RENEWED -> !calm && invalidAt >= confirmedUntil();
            case HOLD_AT_MOST ->
                invalidAt - request.sentAt >= lessMargin(atMost)
                    && (!calm || invalidAt - grantedAt >= lessMargin(atMost) - 5 * MS);
            case RELEASED -> false;
          };
      expect(happened, Fault.FALSE_LOSS, "was reported lost as " + loss.reason());
    }

    /** How far the answers that came in time had carried the lease. */
    private long confirmedUntil() {
      long asked = request.lease.toNanos();
      long first = isHandedOver() ? Math.min(asked, LONGEST_GRANT.toNanos()) : asked;
      long until = request.sentAt + lessMargin(first);
      for (Request renewal : renewals()) {
        if (renewal.answeredAt < until) {
          until = Math.max(until, renewal.sentAt + lessMargin(renewal.lease.toNanos()));
        }
      }
      return until;
    }

    /** Those that succeeded. */
    private List<Request> renewals() {
      return client.requests(Request.Kind.RENEW).stream()
          .filter(each -> each.owner.equals(request.owner) && Boolean.TRUE.equals(each.answer))
          .toList();
    }

    private boolean isHandedOver() {
      return !(request.answer instanceof Attempt attempt && attempt.isGranted());
    }

    private void expect(boolean holds, Fault fault, String otherwise) {
      if (!holds) {
        check(false, fault, this + " " + otherwise);
      }
    }

    @Override
    public String toString() {
      return lease.name() + " as " + server.alias(request.owner) + " token " + lease.fencingToken();
    }
  }
}
