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
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;

/** Watches the leases of a run through the public API, and compares them with the store. */
final class Judge {
  final Map<Fault, String> faults = new EnumMap<>(Fault.class);
  final Map<String, Long> counts = new TreeMap<>();

  private final World world;
  private final Server server;
  private final boolean calm;
  private final List<Holding> holdings = new ArrayList<>();
  private final Map<String, List<Holding>> byName = new TreeMap<>();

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
  Holding granted(SimulatedStore client, Lease lease, Terms terms) {
    return granted(client, lease, terms, calm);
  }

  /** Like {@link #granted}, for a lease that may have been kept while its group waited. */
  Holding grantedInGroup(SimulatedStore client, Lease lease, Terms terms) {
    return granted(client, lease, terms, false);
  }

  private Holding granted(SimulatedStore client, Lease lease, Terms terms, boolean prompt) {
    Request request = client.latestAcquireBy(server.ownerOf(lease.fencingToken()));
    Holding holding = new Holding(client, request, lease, terms, prompt);
    world.log(client.node.name + ": GETS " + holding);
    count("grants");
    if (holding.isHandedOver()) {
      count("grants by hand-over");
    }
    if (server.holderCount(lease.name()) > 1) {
      count("grants beside another holder");
    }
    List<Holding> ofName = byName.computeIfAbsent(lease.name(), name -> new ArrayList<>());
    // A pause on the way to the application can outlast the lease, and let later holders by.
    if (lease.isValid() || !client.node.pausedSince(request.sentAt)) {
      holding.checkAgainst(ofName);
    }
    if (prompt && server.holds(lease.name(), request.owner)) {
      long slept = world.now() - server.takenAt(lease.name(), request.owner);
      check(slept < 5 * MS, Fault.NO_PROGRESS, holding + " was slow to notice its grant");
    }
    holdings.add(holding);
    ofName.add(holding);
    lease.onLost(holding::told);
    probe(ofName);
    return holding;
  }

  boolean reachedCaller(String owner) {
    return holdings.stream().anyMatch(holding -> holding.request.owner.equals(owner));
  }

  /** Makes the store forget a lock that is in use. Its holder is no longer promised exclusion. */
  void displace(String name) {
    List<Holding> ofName = byName.get(name);
    Holding holding = ofName == null ? null : ofName.get(ofName.size() - 1);
    if (holding != null && server.holds(name, holding.request.owner)) {
      holding.displaced = true;
      server.delete(name, holding.request.owner);
    }
  }

  void probeAll() {
    byName.values().forEach(this::probe);
  }

  private void probe(List<Holding> ofName) {
    List<Holding> valid = new ArrayList<>();
    for (Holding holding : ofName) {
      if (holding.probe() && !holding.displaced) {
        valid.add(holding);
      }
    }
    if (!fit(valid)) {
      check(false, Fault.TOO_MANY_VALID_LEASES, valid + " are all valid");
    }
  }

  /** Called when all is quiet. */
  void checkListeners() {
    for (Holding holding : holdings) {
      int due = holding.protectedToTheEnd ? 0 : 1;
      check(holding.told == due, Fault.LISTENER, holding + " was told " + holding.told + " times");
    }
  }

  /** The sharing rule. */
  private static boolean fit(List<Holding> together) {
    return together.size() < 2
        || together.stream().allMatch(holding -> together.size() <= holding.terms.limit());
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
    private final Terms terms;

    /** Whether it has to reach the application within moments of its grant. */
    private final boolean prompt;

    private final long grantedAt = world.now();
    private long invalidAt = NEVER;
    private boolean displaced;
    private boolean releasing;
    private boolean protectedToTheEnd;
    private int told;

    private Holding(
        SimulatedStore client, Request request, Lease lease, Terms terms, boolean prompt) {
      this.client = client;
      this.request = request;
      this.lease = lease;
      this.terms = terms;
      this.prompt = prompt;
    }

    boolean probe() {
      if (!lease.isValid()) {
        invalidAt = Math.min(invalidAt, world.now());
        return false;
      }
      expect(invalidAt == NEVER, Fault.VALID_AGAIN, "is valid again");
      expect(
          world.now() - grantedAt < terms.atMost(), Fault.MAXIMUM_EXCEEDED, "outlasts holdAtMost");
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

    /** Its holder has stopped working. A group or an election is about to release it. */
    void finishWork() {
      world.log(client.node.name + ": RELEASES " + this);
      releasing = true;
    }

    /** If the lease was released already, this only learns the answer. */
    void release(boolean async) {
      if (!releasing) {
        finishWork();
      }
      protectedToTheEnd = async ? world.join(lease.releaseAsync()) : lease.release();
      expect(!probe(), Fault.VALID_AGAIN, "is valid after its release");
    }

    private void checkAgainst(List<Holding> earlier) {
      for (Holding other : earlier) {
        long rise = lease.fencingToken() - other.lease.fencingToken();
        if (rise == 0 || (rise < 0 && mustHaveBeenGrantedAfter(other))) {
          check(false, Fault.TOKEN_FELL, this + " comes after " + other);
        }
      }
      expectRoom(earlier, Holding::isWithinMinimum, Fault.MINIMUM_CUT_SHORT, "within a minimum");
      expectRoom(earlier, Holding::isUnaware, Fault.LISTENER, "before a holder was told");
    }

    /** Leases that share may reach their callers in another order than that of their grants. */
    private boolean mustHaveBeenGrantedAfter(Holding earlier) {
      return !fit(List.of(this, earlier))
          || earlier.grantedAt < client.firstRequestBy(request.owner).sentAt;
    }

    private void expectRoom(
        List<Holding> earlier, Predicate<Holding> counts, Fault fault, String when) {
      List<Holding> together = new ArrayList<>(List.of(this));
      earlier.stream().filter(other -> !other.displaced).filter(counts).forEach(together::add);
      if (!fit(together)) {
        check(false, fault, this + " got in " + when + ": " + together);
      }
    }

    private boolean isWithinMinimum() {
      return world.now() - request.sentAt < terms.atLeast() - terms.atLeast() / 100;
    }

    private boolean isUnaware() {
      return !releasing && told == 0 && !client.node.pausedSince(grantedAt);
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
                invalidAt - request.sentAt >= lessMargin(terms.atMost())
                    && (!prompt || invalidAt - grantedAt >= lessMargin(terms.atMost()) - 5 * MS);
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
      String limit = terms.limit() == 1 ? "" : " limit " + terms.limit();
      String owner = server.alias(request.owner);
      return lease.name() + " as " + owner + " token " + lease.fencingToken() + limit;
    }
  }
}
