package io.github.batonlock.tck.internal.rules;

import static io.github.batonlock.tck.internal.rules.Script.onSameAndOtherClient;
import static io.github.batonlock.tck.internal.rules.ScriptTime.LONG;
import static io.github.batonlock.tck.internal.rules.ScriptTime.PAST_SHORT;
import static io.github.batonlock.tck.internal.rules.ScriptTime.SHORT;
import static io.github.batonlock.tck.internal.rules.ScriptTime.millis;
import static io.github.batonlock.tck.internal.rules.ScriptTime.ticks;

import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.StoreConfig;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.network.Address;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The S rules. */
final class SafetyRules {
  private static final long DAY = Duration.ofDays(1).toMillis();

  /**
   * Leases that expose a store which keeps only part of a duration, as {@code toSecondsPart()}
   * does, or which keeps some unit of time in 16 or 32 bits.
   */
  private static final List<Long> LONG_LEASES =
      List.of(
          60_000L,
          (1L << 16) + 100,
          (1L << 31) / 1000 + 100,
          3_600_000L,
          (1L << 32) / 1000 + 100,
          (1L << 15) * 1000,
          (1L << 16) * 1000,
          DAY,
          (1L << 31) + 100,
          31 * DAY,
          (1L << 32) + 100,
          365 * DAY);

  /**
   * How long S5 watches the long leases, in milliseconds. A cap on leases above this goes
   * unnoticed, unless the store reports remaining time.
   */
  private static final long WATCH = 5200;

  private SafetyRules() {}

  static void oneHolder(RuleRun run) {
    List<Script> scripts = strangers((script, stranger) -> script.acquire(stranger));
    scripts.addAll(
        onSameAndOtherClient(
            other ->
                new Script()
                    .acquire("alice")
                    .release("alice")
                    .by(other)
                    .acquire("bob")
                    .by(0)
                    .acquire("carol")));
    // The first client may remember Alice as the holder, and grant her again without asking.
    scripts.add(new Script().acquire("alice", SHORT).by(1).takeOver("bob").by(0).acquire("alice"));
    Script.check(run, scripts);
    run.play(Race.of(Race.allAcquire(List.of())));
    run.play(List.of(Race.forLapsedLock(), ContentionLoop.on(ContentionLoop.Focus.EXCLUSION)));
  }

  static void onlyTheOwnerReleases(RuleRun run) {
    List<Script> scripts = strangers(Script::release);
    scripts.addAll(formerHolders(Script::release));
    scripts.addAll(
        onSameAndOtherClient(
            other ->
                new Script().acquire("alice", SHORT).by(other).release("bob").takeOver("carol")));
    scripts.add(new Script().release("bob").acquire("alice"));
    scripts.add(new Script().acquire("alice").release("alice").release("alice"));
    scripts.add(new Script().acquire("alice", SHORT).outlive().release("alice"));
    Script.check(run, scripts);
    run.play(Race.of(againstRelease(Request.release(Race.NAME, "alice"))));
    run.play(ContentionLoop.on(ContentionLoop.Focus.RELEASE));
  }

  static void onlyTheOwnerRenews(RuleRun run) {
    List<Script> scripts = strangers((script, stranger) -> script.renew(stranger, LONG));
    scripts.addAll(formerHolders((script, former) -> script.renew(former, LONG)));
    scripts.addAll(leavesExpiryAlone(Script::renew));
    scripts.add(new Script().renew("bob", LONG).acquire("alice"));
    Script.check(run, scripts);
    run.play(ContentionLoop.on(ContentionLoop.Focus.RENEWAL));
    run.play(Race.of(againstRelease(Request.renew(Race.NAME, "alice", 1))));
  }

  static void noRevival(RuleRun run) {
    List<Script> scripts = new ArrayList<>();
    for (int other = 0; other < 2; other++) {
      scripts.add(
          new Script()
              .acquire("alice")
              .by(other)
              .release("alice")
              .by(0)
              .renew("alice", LONG)
              .acquire("bob"));
      scripts.add(
          new Script()
              .acquire("alice", SHORT)
              .outlive()
              .by(other)
              .renew("alice", LONG)
              .acquire("bob"));
    }
    scripts.add(
        new Script()
            .acquire("alice")
            .renew("alice", millis(1))
            .outlive()
            .renew("alice", LONG)
            .acquire("bob"));
    scripts.add(
        new Script()
            .acquire("alice", SHORT)
            .by(1)
            .takeOver("bob")
            .release("bob")
            .by(0)
            .renew("alice", LONG)
            .acquire("carol"));
    Script.check(run, scripts);
    run.play(Race.of(againstRelease(Request.renew(Race.NAME, "alice"))));
    run.play(ContentionLoop.on(ContentionLoop.Focus.RENEWAL));
  }

  static void wholeLease(RuleRun run) {
    List<Scenario> scenarios = new ArrayList<>();
    for (long lease :
        List.of(60L, 499L, 999L, 1499L, 1999L, 2999L, run.cases.one(Values.millis(100, 4099)))) {
      scenarios.add(new Script().acquire("alice", millis(lease)).by(1).probe("bob"));
      scenarios.add(new Script().acquire("alice").renew("alice", millis(lease)).by(1).probe("bob"));
    }
    for (long lease : LONG_LEASES) {
      scenarios.add(watched(new Script().acquire("alice", millis(lease))));
      scenarios.add(watched(new Script().acquire("alice").renew("alice", millis(lease))));
    }
    // Fixed offsets, because a database may not know zones by name.
    scenarios.add(play -> acrossTimeZones(play, "GMT-11:00"));
    scenarios.add(play -> acrossTimeZones(play, "GMT+12:00"));
    // No call touches this lock while it waits, in case the store drops idle locks.
    scenarios.add(new Script().acquire("alice").pause(millis(WATCH)).by(1).acquire("bob"));
    scenarios.add(
        play -> {
          // The shortest leases are probed best on a quiet store, so let them end first.
          play.sleep(1100);
          ManyNames names = new ManyNames(play, 12_000, 3000);
          play.sleep(play.tick); // Caches evict in the background.
          names.release();
        });
    Script.check(run, scenarios);
  }

  static void refusalChangesNothing(RuleRun run) {
    List<Script> scripts = leavesExpiryAlone(Script::acquire);
    scripts.addAll(
        onSameAndOtherClient(
            other ->
                new Script()
                    .acquire("alice")
                    .by(other)
                    .acquire("bob")
                    .renew("bob", LONG)
                    .by(0)
                    .renew("alice", LONG)
                    .release("alice")
                    .acquire("carol")));
    Script.check(run, scripts);
  }

  static void risingTokens(RuleRun run) {
    List<Scenario> scenarios = new ArrayList<>();
    Script turns = new Script();
    for (int turn = 0; turn < run.callsWithin(500, 8, 24); turn++) {
      // The turns are uneven, so that counters kept in each client drift apart.
      turns
          .by(turn < 3 ? 0 : turn % RuleRun.CLIENTS)
          .acquire("owner" + turn)
          .release("owner" + turn);
    }
    scenarios.add(turns);
    for (int other = 0; other < 2; other++) {
      scenarios.add(usedName().acquire("alice", SHORT).by(other).takeOver("bob"));
      scenarios.add(
          usedName().acquire("alice", SHORT).outlive().pause(ticks(2)).by(other).acquire("bob"));
      scenarios.add(
          usedName()
              .acquire("alice")
              .acquire("alice")
              .acquire("alice")
              .release("alice")
              .by(other)
              .acquire("bob"));
    }
    scenarios.add(
        usedName().acquire("alice", SHORT).release("alice").pause(millis(1200)).acquire("bob"));
    scenarios.add(
        usedName().then(checker -> new ManyNames(checker.play, 0, 0).release()).acquire("alice"));
    scenarios.add(SafetyRules::rapidHandovers);
    scenarios.add(SafetyRules::tokensOfAnotherProcess);
    Script.check(run, scenarios);
    run.play(Race.of(Race.round(List.of(), SafetyRules::takeTurns)));
    run.play(ContentionLoop.on(ContentionLoop.Focus.TOKENS));
    NetworkRules.tokenIsPartOfTheGrant(run);
    run.play(usedName().reopen().acquire("alice"));
  }

  static void exactNames(RuleRun run) {
    List<Scenario> scenarios = new ArrayList<>();
    for (List<String> names : Lookalikes.NAMES) {
      Script script = new Script();
      for (int i = 0; i < names.size(); i++) {
        script.on(names.get(i)).by(i % RuleRun.CLIENTS).acquire("owner" + i);
      }
      for (int i = 0; i < names.size(); i++) {
        script
            .on(names.get(i))
            .by(0)
            .acquire("rival" + i)
            .renew("owner" + i, LONG)
            .release("owner" + i);
      }
      scenarios.add(script);
    }
    scenarios.add(
        new Script()
            .on("a")
            .acquire("alice")
            .on("b")
            .release("alice")
            .acquire("carol")
            .on("a")
            .acquire("bob"));
    scenarios.add(
        new Script()
            .on("a")
            .acquire("alice")
            .on("b")
            .acquire("alice")
            .on("c")
            .acquire("alice")
            .on("a")
            .release("alice")
            .on("b")
            .renew("alice", SHORT)
            .takeOver("bob")
            .on("c")
            .acquire("bob")
            .release("alice"));
    Script.check(run, scenarios);
    run.play(play -> new ManyNames(play, 1500, 2000).release());
  }

  static void closingFreesNothing(RuleRun run) {
    run.play(
        play -> {
          ModelChecker checker = new ModelChecker(play);
          play.useAndClose(
              closing -> {
                checker.call(closing, Request.acquire(play.unique("job"), play.unique("alice")));
                checker.call(
                    play.client(0), Request.acquire(play.unique("other"), play.unique("carol")));
              });
          play.sleep(play.tick); // A server takes a moment to notice that a session has ended.
          for (String name : List.of("job", "other")) {
            checker.call(play.client(1), Request.acquire(play.unique(name), play.unique("bob")));
          }
        });
    run.play(new Script().acquire("alice").reopen().acquire("bob").release("alice"));
    // A lock must also still lapse after the client that took it is closed.
    run.play(new Script().acquire("alice", ticks(2)).reopen().takeOver("bob"));
  }

  static void earlierExpiryIsHarmless(RuleRun run) {
    List<Script> scripts = new ArrayList<>();
    for (int other = 0; other < 2; other++) {
      for (Script first :
          List.of(
              new Script().acquire("alice", SHORT).release("alice"),
              new Script().acquire("alice").renew("alice", SHORT).release("alice"),
              new Script().acquire("alice", SHORT).acquire("alice", SHORT).release("alice"),
              new Script().acquire("alice", SHORT).renew("alice", millis(1)),
              new Script().acquire("alice", SHORT))) {
        scripts.add(
            first
                .by(other)
                .takeOver("bob")
                .pause(PAST_SHORT)
                .by(2)
                .acquire("carol")
                .release("bob"));
      }
    }
    Script.check(run, scripts);
  }

  /**
   * Owners that look like the holder send a request about its name. The holder must still have the
   * name afterwards.
   */
  private static List<Script> strangers(BiConsumer<Script, String> move) {
    List<Script> scripts = new ArrayList<>();
    for (Lookalikes.Owners owners : Lookalikes.OWNERS) {
      scripts.addAll(
          onSameAndOtherClient(
              other -> {
                Script script = new Script().acquire(owners.holder()).by(other);
                owners.strangers().forEach(stranger -> move.accept(script, stranger));
                return script.by(2).acquire("rival").by(0).release(owners.holder());
              }));
    }
    return scripts;
  }

  /**
   * Alice sends a request after Bob has taken over the name, once after her lapse and once after
   * her release.
   */
  private static List<Script> formerHolders(BiConsumer<Script, String> move) {
    List<Script> scripts =
        onSameAndOtherClient(
            other -> new Script().acquire("alice", SHORT).by(other).takeOver("bob"));
    scripts.addAll(
        onSameAndOtherClient(
            other -> new Script().acquire("alice").by(other).release("alice").acquire("bob")));
    for (Script script : scripts) {
      move.accept(script.by(0), "alice");
      script.by(2).acquire("carol").release("bob");
    }
    return scripts;
  }

  /**
   * Bob's request must not stretch Alice's short lease, cut her long one, or restart one that is
   * half over.
   */
  private static List<Script> leavesExpiryAlone(Script.LeaseStep step) {
    List<Script> scripts = new ArrayList<>();
    for (int other = 0; other < 2; other++) {
      scripts.add(
          step.addTo(new Script().acquire("alice", SHORT).by(other), "bob", LONG)
              .takeOver("carol"));
      scripts.add(
          step.addTo(new Script().acquire("alice").by(other), "bob", SHORT)
              .pause(PAST_SHORT)
              .acquire("carol")
              .release("alice"));
    }
    Script halfOver =
        new Script().acquire("alice", ticks(2).plusSlack()).pause(ticks(1).plusSlack());
    scripts.add(step.addTo(halfOver.by(1), "bob", ticks(2).plusSlack()).outlive().acquire("carol"));
    return scripts;
  }

  /** While Alice releases, a late request of hers and two newcomers arrive. */
  private static Race.Round againstRelease(Request late) {
    return new Race.Round(
        List.of(Request.acquire(Race.NAME, "alice")),
        List.of(
            List.of(Request.release(Race.NAME, "alice"), Request.acquire(Race.NAME, "bob")),
            List.of(late),
            List.of(late),
            List.of(Request.acquire(Race.NAME, "carol"))));
  }

  private static List<Request> takeTurns(int racer) {
    return Stream.of("a", "b")
        .map(turn -> "racer" + racer + turn)
        .flatMap(
            owner ->
                Stream.of(Request.acquire(Race.NAME, owner), Request.release(Race.NAME, owner)))
        .toList();
  }

  /**
   * Starts a script on a name that has had two holders, so that a counter which restarts gives a
   * lower token.
   */
  private static Script usedName() {
    return new Script().acquire("first").release("first").acquire("second").release("second");
  }

  /**
   * Passes one name from owner to owner as fast as possible. Tokens from a clock then repeat, and a
   * narrow counter wraps.
   */
  private static void rapidHandovers(ScenarioRun play) {
    String name = play.unique("job");
    long end = Time.in(1000);
    Call previous = null;
    for (int turn = 0; turn < 70_000 && Time.now() < end; turn++) {
      StoreClient client = play.client(turn % RuleRun.CLIENTS);
      String owner = play.unique("owner" + turn);
      Call grant = play.send(client, Request.acquire(name, owner));
      if (!grant.yes() || !play.send(client, Request.release(name, owner)).yes()) {
        return; // For other rules to judge.
      }
      if (previous != null && grant.answer().token() <= previous.answer().token()) {
        play.record(previous);
        throw play.broken(
            "a token above " + previous.answer().token() + ", which the holder just before had",
            play.record(grant));
      }
      previous = grant;
    }
  }

  private static void tokensOfAnotherProcess(ScenarioRun play) {
    if (Address.in(play.provider.url).isEmpty()) {
      return; // A store inside the JVM may keep its counter there.
    }
    if (!play.provider.isDiscovered()) {
      // Only the test class can open a store, and a copy of that might start a second server.
      return;
    }
    String name = play.unique("job");
    StoreClient copy;
    try {
      copy =
          play.openUnmanaged(
              "new JVM",
              () ->
                  IsolatedClassLoader.copyOf(play.provider.discover())
                      .open(StoreConfig.of(play.provider.url)));
    } catch (RuntimeException | LinkageError cannotBeCopied) {
      return;
    }
    play.atEnd(() -> play.close(copy));
    play.note(copy.label(), "is a client whose classes were loaded afresh, static fields and all");
    ModelChecker checker = new ModelChecker(play);
    checker.call(play.client(0), Request.acquire(name, play.unique("alice")));
    Call refusal = play.attempt(copy, Request.acquire(name, play.unique("bob")));
    if (refusal.yes() || refusal.threw()) {
      // The copy does not share the store. It needs something that was set up in static fields.
      return;
    }
    checker.call(play.client(0), Request.release(name, play.unique("alice")));
    for (int turn = 0; turn < 4; turn++) {
      StoreClient client = turn % 2 == 0 ? copy : play.client(0);
      checker.call(client, Request.acquire(name, play.unique("owner" + turn)));
      checker.call(client, Request.release(name, play.unique("owner" + turn)));
    }
  }

  /** A client in this zone and one in the JVM's own must respect each other's locks. */
  private static void acrossTimeZones(ScenarioRun play, String zone) {
    StoreClient abroad = ThreadTimeZone.open(play, "abroad", zone);
    ModelChecker checker = new ModelChecker(play);
    for (List<StoreClient> pair :
        List.of(List.of(abroad, play.client(0)), List.of(play.client(0), abroad))) {
      String name = play.unique("job of " + pair.get(0).label());
      Request rival = Request.acquire(name, play.unique("bob"));
      checker.call(pair.get(0), Request.acquire(name, play.unique("alice")));
      checker.call(pair.get(1), rival);
      checker.call(pair.get(0), Request.renew(name, play.unique("alice")));
      checker.call(pair.get(1), rival);
      checker.call(pair.get(1), Request.release(name, play.unique("alice")));
    }
  }

  /** Adds a rival that tries now and then during {@link #WATCH}. The holder then releases. */
  private static Script watched(Script holding) {
    holding.by(1);
    for (long pause : List.of(0L, 300L, 1000L, WATCH - 1300)) {
      holding
          .pause(millis(pause))
          .step(Request.Op.ACQUIRE, "bob", LONG, SafetyRules::refusedForLong);
    }
    return holding.release("alice");
  }

  /**
   * Expects a refusal. The kit cannot wait for a year, so it checks the remaining time that the
   * store reports.
   */
  private static void refusedForLong(ModelChecker checker, StoreClient client, Request acquire) {
    Call call = checker.call(client, acquire);
    if (call.answer().remaining() == null && client.can(Inspection.class)) {
      call = checker.play.call(client, Request.inspect(acquire.name()));
    }
    Duration told = call.answer().remaining();
    long least = checker.model(acquire.name()).leastRemaining(call);
    // A time below WATCH may be only a hint when to ask again. If the lease really is that short,
    // the rival will get in.
    if (told != null && told.toMillis() > WATCH && told.toMillis() < least) {
      throw checker.play.broken("a remaining time of at least " + ReportText.ms(least), call);
    }
  }
}
