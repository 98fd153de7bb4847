package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Mode;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The L rules and H7: the store under the real engine. */
final class EngineRules {
  /** The rules that a store may have broken if a renewed lock ends too soon. */
  private static final Set<Rule> ENDS_EARLY = Set.of(Rule.S1, Rule.S5, Rule.P4);

  private EngineRules() {}

  static void discovery(RuleRun run) {
    if (!run.provider.isDiscovered()) {
      throw Finding.notApplicable(
          "the test class overrides openStoreUnderTest, so no provider is looked for");
    }
    run.play(
        play -> {
          String name = play.provider.discover().name();
          if (name == null || name.isBlank() || !name.equals(name.strip())) {
            throw play.broken(
                "a provider's name that baton.provider can be set to",
                name == null ? "null" : ReportText.quote(name));
          }
          boolean ran =
              play.watched(
                  "Locks",
                  "build, runIfFree and close",
                  () -> {
                    try (Locks locks =
                        Locks.builder().url(play.provider.url).provider(name).build()) {
                      return locks.lock(play.unique("job")).runIfFree(Lease::ensureValid);
                    }
                  });
          if (!ran) {
            throw play.broken(
                "runIfFree to run its task, because nobody has held this name",
                "it returned false");
          }
        });
  }

  static void guardedWork(RuleRun run) {
    run.play(
        play -> {
          Section section = new Section(play);
          long end = Time.in(4 * play.tick);
          List<CompletableFuture<Boolean>> workers = new ArrayList<>();
          for (int i = 0; i < RuleRun.CLIENTS; i++) {
            RecordedEngine engine = new RecordedEngine(play, play.client(i), 30_000).quiet();
            workers.add(run.start(() -> section.workUntil(engine, end)));
            workers.add(run.start(() -> section.workUntil(engine, end)));
          }
          RuleRun.results(workers);
          play.requireAllAnswered();
          if (section.turns.get() < 2) {
            throw play.suspect(
                    "the workers to take turns", "the lock was taken " + section.turns + " times")
                .suspecting(Rule.P1, Rule.P2);
          }
        });
  }

  static void watchdog(RuleRun run) {
    run.play(
        play -> {
          long length = 3 * play.tick;
          String name = play.unique("job");
          RecordedEngine engine = new RecordedEngine(play, play.client(0), length);
          Lease lease = engine.take(name);
          Request rival = Request.acquire(name, play.unique("bob"));
          long end = Time.in(Math.max(3 * length, 2 * length + play.provider.slack));
          while (Time.now() < end) {
            play.sleep(play.tick);
            Call poll = play.call(play.client(1), rival);
            requireKept(play, lease);
            if (poll.yes()) {
              throw play.broken("busy, because the watchdog keeps a valid lease on the name", poll)
                  .suspecting(ENDS_EARLY);
            }
          }
          if (!lease.release()) {
            requireKept(play, lease);
          }
          // A late renewal, from the engine or from the store itself, must not bring the lock back.
          play.sleep(2 * play.tick);
          Call after = play.call(play.client(1), rival);
          if (!after.yes()) {
            throw play.suspect("granted, because the lease was released", after.toString())
                .suspecting(Rule.P2, Rule.S4);
          }
        });
  }

  static void readers(RuleRun run) {
    run.requireSharing();
    run.play(
        play -> {
          long length = 3 * play.tick;
          String name = play.unique("job");
          RecordedEngine first = new RecordedEngine(play, play.client(0), length);
          RecordedEngine second = new RecordedEngine(play, play.client(1), length);
          List<Lease> readers = List.of(first.read(name), second.read(name), first.read(name));
          play.sleep(length + play.tick + play.provider.slack);
          Request writer = Request.acquire(name, play.unique("writer"));
          for (Lease reader : readers) {
            Call poll = play.call(play.client(2), writer);
            requireKept(play, reader);
            if (poll.yes()) {
              throw play.broken("busy, because the watchdog keeps a reader's lease valid", poll)
                  .suspecting(ENDS_EARLY)
                  .suspecting(Rule.H1, Rule.H2, Rule.H3);
            }
            if (!reader.release()) {
              requireKept(play, reader);
            }
          }
          Call after = play.call(play.client(2), writer);
          if (!after.yes()) {
            throw play.suspect("granted, because every reader has released", after.toString())
                .suspecting(Rule.P2, Rule.S4, Rule.H3);
          }
        });
  }

  static void lossIsTold(RuleRun run) {
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.add(EngineRules::takenAway);
    scenarios.add(
        play -> {
          RecordedEngine engine = new RecordedEngine(play, play.client(0), 3 * play.tick);
          toldInTime(play, engine, engine::cutOff);
        });
    if (ProxiedClient.isPossible(run)) {
      for (Mode mode : List.of(Mode.DOWN, Mode.SILENT)) {
        scenarios.add(
            play -> {
              ProxiedClient proxied = ProxiedClient.open(play);
              RecordedEngine engine =
                  new RecordedEngine(play, proxied.client().onAnyThread(), 3 * play.tick);
              toldInTime(play, engine, () -> proxied.set(mode));
            });
      }
    }
    run.play(scenarios);
  }

  static void abandonedWait(RuleRun run) {
    run.play(
        List.<Scenario>of(play -> leavesNothing(play, false), play -> leavesNothing(play, true)));
  }

  private static void takenAway(ScenarioRun play) {
    long length = 3 * play.tick;
    String name = play.unique("job");
    RecordedEngine engine = new RecordedEngine(play, play.client(0), length);
    Lease lease = engine.take(name);
    AtomicBoolean told = toldOfLoss(play, engine, lease);
    Call removal = play.call(play.client(1), Request.release(name, engine.owner()));
    if (!removal.yes()) {
      requireKept(play, lease);
      throw play.broken("true, because that owner has a valid lease", removal)
          .suspecting(ENDS_EARLY)
          .suspecting(Rule.P2);
    }
    // After this moment the lease can be valid only if a renewal succeeded after the removal.
    long latest = removal.received() + Time.nanos(length);
    play.await(2 * length, () -> told.get() || Time.now() > latest);
    if (Time.now() > latest && lease.isValid()) {
      throw play.broken(
              "a lost lease, because its lock was released by force", "the lease is still valid")
          .suspecting(Rule.S3, Rule.S4, Rule.P2);
    }
    requireTold(play, told);
  }

  private static void toldInTime(ScenarioRun play, RecordedEngine engine, Runnable cutOff) {
    String name = play.unique("job");
    Lease lease = engine.take(name);
    AtomicBoolean told = toldOfLoss(play, engine, lease);
    play.atEnd(engine::retire);
    // Cut only after a renewal, so that a store whose renewals end too early is caught.
    if (!play.await(3 * play.tick, engine::wasRenewalAnswered)) {
      throw Finding.inconclusive("the watchdog did not renew before the lease ended");
    }
    cutOff.run();
    Request rival = Request.acquire(name, play.unique("bob"));
    long end = Time.in(10 * play.tick + play.provider.slack);
    Call poll = play.call(play.client(1), rival);
    while (!poll.yes()) {
      if (poll.sent() > end) {
        if (lease.isValid()) {
          throw play.suspect(
              "a lost lease, because its holder is cut off", "the lease is still valid");
        }
        break; // A lock that fails to lapse is for P3 to judge.
      }
      play.sleep(10);
      poll = play.call(play.client(1), rival);
    }
    boolean toldFirst = told.get();
    if (lease.isValid()) {
      throw play.broken("busy, because the holder's lease is still valid", poll)
          .suspecting(ENDS_EARLY);
    }
    requireTold(play, told);
    if (!toldFirst) {
      throw Finding.inconclusive(
          "the lease ended in time, but its listener's thread was slow to run");
    }
  }

  private static void leavesNothing(ScenarioRun play, boolean interrupt) {
    String name = play.unique("job");
    ModelChecker checker = new ModelChecker(play);
    checker.call(play.client(0), Request.acquire(name, play.unique("alice")));
    // The waiter gets a client of its own, since an interrupt closes some kinds of connection.
    StoreClient client = play.open("waiter", play.provider.url);
    play.warmUp(client);
    RecordedEngine engine = new RecordedEngine(play, client, 30_000);
    AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();
    CompletableFuture<Optional<Lease>> wait =
        play.run.start(
            () -> {
              waiter.set(Thread.currentThread());
              return engine.await(name, interrupt ? 60_000 : 2 * play.tick);
            });
    if (interrupt) {
      play.await(Long.MAX_VALUE, () -> waiter.get() != null);
      try {
        play.sleep(2 * play.tick);
      } finally {
        if (!wait.isDone()) {
          Objects.requireNonNull(waiter.get()).interrupt();
        }
      }
    }
    Optional<Lease> lease = RuleRun.result(wait);
    if (lease.isPresent()) {
      lease.get().release();
      throw play.broken("no lease, because \"alice\" holds the name", "the waiter got one")
          .suspecting(Rule.S1);
    }
    play.note(engine.label, "has stopped waiting");
    checker.call(play.client(0), Request.release(name, play.unique("alice")));
    play.sleep(play.tick);
    // The engine cleans up in the background, so a late grant is suspect but proves no fault.
    Request newcomer = Request.acquire(name, play.unique("bob"));
    long end = Time.in(3 * play.tick);
    Call last = play.pollUntil(end, () -> play.call(play.client(1), newcomer));
    if (!last.yes()) {
      throw play.suspect(
              "granted, because the holder has released and the waiter has gone", last.toString())
          .suspecting(Rule.P2, Rule.Q2);
    }
  }

  private static AtomicBoolean toldOfLoss(ScenarioRun play, RecordedEngine engine, Lease lease) {
    AtomicBoolean told = new AtomicBoolean();
    lease.onLost(
        loss -> {
          told.set(true);
          play.note(engine.label, "is told: " + loss.reason());
        });
    return told;
  }

  private static void requireTold(ScenarioRun play, AtomicBoolean told) {
    if (!play.await(play.provider.hangLimit(), told::get)) {
      throw play.broken("a call to the holder's onLost listener", "none came");
    }
  }

  /**
   * Ends the scenario if the lease was lost. Only {@code GONE} proves a fault: it means that the
   * store denied the lock while the lease was valid.
   */
  private static void requireKept(ScenarioRun play, Lease lease) {
    try {
      lease.ensureValid();
    } catch (LeaseLostException loss) {
      if (loss.reason() == LeaseLostException.Reason.GONE) {
        throw play.broken("a lease that stays valid", loss.toString())
            .suspecting(ENDS_EARLY)
            .suspecting(Rule.P2, Rule.H2, Rule.H3);
      }
      throw loss.getCause() != null
          ? play.suspect("a lease that stays valid", loss + ", caused by " + loss.getCause())
          : Finding.inconclusive(
              "the watchdog could not renew a lease of "
                  + ReportText.ms(3 * play.tick)
                  + " in time");
    }
  }

  /** A critical section that checks that nobody else is in it, and that tokens rise. */
  private static final class Section {
    private static final int FEWEST_TURNS = 6;

    final AtomicInteger turns = new AtomicInteger();

    private final ScenarioRun play;
    private final AtomicReference<@Nullable Visit> latest = new AtomicReference<>();

    private record Visit(String who, Lease lease) {
      @Override
      public String toString() {
        return who + " with token " + lease.fencingToken();
      }
    }

    Section(ScenarioRun play) {
      this.play = play;
    }

    boolean workUntil(RecordedEngine engine, long end) {
      long lastEnd = end + Time.nanos(play.provider.timeout);
      while (Time.now() < (turns.get() < FEWEST_TURNS ? lastEnd : end)) {
        Lease lease;
        try {
          lease = engine.await(play.unique("job"), play.tick).orElse(null);
        } catch (LockStoreException e) {
          lease = null; // The exceptions are counted, and judged at the end.
        }
        if (lease != null) {
          try {
            enter(new Visit(engine.label, lease));
            play.sleep(1);
          } finally {
            lease.release();
          }
        }
      }
      return true;
    }

    /**
     * Only valid leases count. If a worker was paused until its lease ended, that is not the
     * store's fault.
     */
    private void enter(Visit visit) {
      Visit previous = latest.getAndSet(visit);
      turns.incrementAndGet();
      boolean overlap = previous != null && previous.lease.isValid();
      if (previous == null || !visit.lease.isValid()) {
        return;
      }
      if (overlap) {
        throw play.broken(
                "one valid lease at a time", visit + " entered while " + previous + " was at work")
            .suspecting(Rule.S1);
      }
      if (visit.lease.fencingToken() <= previous.lease.fencingToken()) {
        throw play.broken("rising tokens", visit + " came after " + previous).suspecting(Rule.S7);
      }
    }
  }
}
