package io.github.batonlock.tck;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The L rules: the store under the real engine. */
final class EngineRules {
  private EngineRules() {}

  static void discovery(Run run) {
    run.play(
        trial -> {
          String name = trial.subject.discover().name();
          if (name == null || name.isBlank() || !name.equals(name.strip())) {
            throw trial.broken(
                "a provider's name that baton.provider can be set to",
                name == null ? "null" : Text.quote(name));
          }
          boolean ran =
              trial.watched(
                  "Locks",
                  "build, runIfFree and close",
                  () -> {
                    try (Locks locks =
                        Locks.builder().url(trial.subject.url).provider(name).build()) {
                      return locks.lock(trial.own("job")).runIfFree(Lease::ensureValid);
                    }
                  });
          if (!ran) {
            throw trial.broken(
                "runIfFree to run its task, because nobody has held this name",
                "it returned false");
          }
        });
  }

  static void guardedWork(Run run) {
    run.play(
        trial -> {
          Section section = new Section(trial);
          long end = Time.in(4 * trial.tick);
          List<CompletableFuture<Boolean>> workers = new ArrayList<>();
          for (int i = 0; i < Run.CLIENTS; i++) {
            Node node = new Node(trial, trial.client(i), 30_000).quiet();
            workers.add(run.start(() -> section.workUntil(node, end)));
            workers.add(run.start(() -> section.workUntil(node, end)));
          }
          CompletableFuture.allOf(workers.toArray(CompletableFuture<?>[]::new))
              .exceptionally(e -> null)
              .join();
          workers.forEach(Run::result);
          if (section.turns.get() < 2) {
            throw trial.suspect(
                "the workers to take turns", "the lock was taken " + section.turns + " times");
          }
        });
  }

  static void watchdog(Run run) {
    run.play(
        trial -> {
          long length = 3 * trial.tick;
          String name = trial.own("job");
          Node node = new Node(trial, trial.client(0), length);
          Lease lease = node.take(name);
          Request rival = Request.acquire(name, trial.own("bob"), Trial.LONG);
          long end = Time.in(Math.max(3 * length, 2 * length + trial.subject.slack));
          while (Time.now() < end) {
            trial.sleep(trial.tick);
            Call poll = trial.call(trial.client(1), rival);
            requireKept(trial, lease);
            if (poll.yes()) {
              throw trial.broken(
                  "busy, because the watchdog keeps a valid lease on the name", poll);
            }
          }
          if (!lease.release()) {
            requireKept(trial, lease);
          }
          // A renewal that was on its way, or one sent by the store itself, must not bring it back.
          trial.sleep(2 * trial.tick);
          Call after = trial.call(trial.client(1), rival);
          if (!after.yes()) {
            throw trial.suspect("granted, because the lease was released", after.toString());
          }
        });
  }

  static void lossIsTold(Run run) {
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.add(EngineRules::takenAway);
    scenarios.add(
        trial -> {
          Node node = new Node(trial, trial.client(0), 3 * trial.tick);
          toldInTime(trial, node, node::cutOff);
        });
    if (Link.isPossible(run)) {
      for (Proxy.Mode mode : List.of(Proxy.Mode.DOWN, Proxy.Mode.SILENT)) {
        scenarios.add(
            trial -> {
              Link link = Link.open(trial);
              Node node = new Node(trial, link.client(), 3 * trial.tick);
              toldInTime(trial, node, () -> link.set(mode));
            });
      }
    }
    run.play(scenarios);
  }

  static void abandonedWait(Run run) {
    run.play(
        List.<Scenario>of(
            trial -> leavesNothing(trial, false), trial -> leavesNothing(trial, true)));
  }

  private static void takenAway(Trial trial) {
    long length = 3 * trial.tick;
    String name = trial.own("job");
    Node node = new Node(trial, trial.client(0), length);
    Lease lease = node.take(name);
    AtomicBoolean told = toldOfLoss(trial, node, lease);
    Call removal = trial.call(trial.client(1), Request.release(name, node.owner()));
    if (!removal.yes()) {
      requireKept(trial, lease);
      throw trial.broken("true, because that owner has a valid lease", removal);
    }
    // To be valid after this, the lease needs a renewal that was sent after the removal.
    long latest = removal.received() + Time.nanos(length);
    trial.await(2 * length, () -> told.get() || Time.now() > latest);
    if (Time.now() > latest && lease.isValid()) {
      throw trial.broken(
          "a lost lease, because its lock was released by force", "the lease is still valid");
    }
    requireTold(trial, told);
  }

  private static void toldInTime(Trial trial, Node node, Runnable cutOff) {
    String name = trial.own("job");
    Lease lease = node.take(name);
    AtomicBoolean told = toldOfLoss(trial, node, lease);
    trial.atEnd(node::retire);
    trial.sleep(trial.tick * 3 / 2);
    cutOff.run();
    Request rival = Request.acquire(name, trial.own("bob"), Trial.LONG);
    long end = Time.in(10 * trial.tick + trial.subject.slack);
    Call poll = trial.call(trial.client(1), rival);
    while (!poll.yes()) {
      if (poll.sent() > end) {
        if (lease.isValid()) {
          throw trial.suspect(
              "a lost lease, because its holder is cut off", "the lease is still valid");
        }
        break; // A lock that fails to lapse is for P3 to judge.
      }
      trial.sleep(10);
      poll = trial.call(trial.client(1), rival);
    }
    boolean toldFirst = told.get();
    if (lease.isValid()) {
      throw trial.broken("busy, because the holder's lease is still valid", poll);
    }
    requireTold(trial, told);
    if (!toldFirst) {
      throw Finding.inconclusive(
          "the lease ended in time, but its listener's thread was slow to run");
    }
  }

  private static void leavesNothing(Trial trial, boolean interrupt) {
    String name = trial.own("job");
    Referee referee = new Referee(trial);
    referee.call(trial.client(0), Request.acquire(name, trial.own("alice"), Trial.LONG));
    // A client of its own, since an interrupt closes some kinds of connection.
    Client client = trial.open("waiter", trial.subject.url);
    trial.warmUp(client);
    Node node = new Node(trial, client, 30_000);
    AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();
    CompletableFuture<Optional<Lease>> wait =
        trial.run.start(
            () -> {
              waiter.set(Thread.currentThread());
              return node.await(name, interrupt ? 60_000 : 2 * trial.tick);
            });
    if (interrupt) {
      trial.await(Long.MAX_VALUE, () -> waiter.get() != null);
      try {
        trial.sleep(2 * trial.tick);
      } finally {
        if (!wait.isDone()) {
          Objects.requireNonNull(waiter.get()).interrupt();
        }
      }
    }
    Optional<Lease> lease = Run.result(wait);
    if (lease.isPresent()) {
      lease.get().release();
      throw trial.broken("no lease, because \"alice\" holds the name", "the waiter got one");
    }
    trial.note(node.label, "has stopped waiting");
    referee.call(trial.client(0), Request.release(name, trial.own("alice")));
    trial.sleep(trial.tick);
    // The engine tidies up in the background, so lateness is only a suspicion.
    Request newcomer = Request.acquire(name, trial.own("bob"), Trial.LONG);
    long end = Time.in(3 * trial.tick);
    Call last = trial.pollUntil(end, () -> trial.call(trial.client(1), newcomer));
    if (!last.yes()) {
      throw trial.suspect(
          "granted, because the holder has released and the waiter has gone", last.toString());
    }
  }

  private static AtomicBoolean toldOfLoss(Trial trial, Node node, Lease lease) {
    AtomicBoolean told = new AtomicBoolean();
    lease.onLost(
        loss -> {
          told.set(true);
          trial.note(node.label, "is told: " + loss.reason());
        });
    return told;
  }

  private static void requireTold(Trial trial, AtomicBoolean told) {
    if (!trial.await(trial.subject.patience(), told::get)) {
      throw trial.broken("a call to the holder's onLost listener", "none came");
    }
  }

  /** The engine reports a lock as gone only if the store said so while the lease was valid. */
  private static void requireKept(Trial trial, Lease lease) {
    try {
      lease.ensureValid();
    } catch (LeaseLostException loss) {
      if (loss.reason() == LeaseLostException.Reason.GONE) {
        throw trial.broken("a lease that stays valid", loss.toString());
      }
      throw loss.getCause() != null
          ? trial.suspect("a lease that stays valid", loss + ", caused by " + loss.getCause())
          : Finding.inconclusive(
              "the watchdog could not renew a lease of " + Text.ms(3 * trial.tick) + " in time");
    }
  }

  /** A critical section that checks who else is in it, and the token of whoever was last. */
  private static final class Section {
    private static final int FEWEST_TURNS = 6;

    final AtomicInteger turns = new AtomicInteger();

    private final Trial trial;
    private final AtomicReference<@Nullable Visit> latest = new AtomicReference<>();

    private record Visit(String who, Lease lease) {
      @Override
      public String toString() {
        return who + " with token " + lease.fencingToken();
      }
    }

    Section(Trial trial) {
      this.trial = trial;
    }

    boolean workUntil(Node node, long end) {
      long lastEnd = end + Time.nanos(trial.subject.timeout);
      while (Time.now() < (turns.get() < FEWEST_TURNS ? lastEnd : end)) {
        Lease lease;
        try {
          lease = node.await(trial.own("job"), trial.tick).orElse(null);
        } catch (StoreUnavailableException e) {
          lease = null; // A store may give up on a contended call now and then.
        }
        if (lease != null) {
          try {
            enter(new Visit(node.label, lease));
            trial.sleep(1);
          } finally {
            lease.release();
          }
        }
      }
      return true;
    }

    /** Only valid leases count: a worker that was frozen past its own is no fault of the store. */
    private void enter(Visit visit) {
      Visit previous = latest.getAndSet(visit);
      turns.incrementAndGet();
      boolean overlap = previous != null && previous.lease.isValid();
      if (previous == null || !visit.lease.isValid()) {
        return;
      }
      if (overlap) {
        throw trial.broken(
            "one valid lease at a time", visit + " entered while " + previous + " was at work");
      }
      if (visit.lease.fencingToken() <= previous.lease.fencingToken()) {
        throw trial.broken("rising tokens", visit + " came after " + previous);
      }
    }
  }
}
