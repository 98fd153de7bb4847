package io.github.batonlock.tck.internal.rules;

import static io.github.batonlock.tck.internal.model.Request.NO_LIMIT;
import static io.github.batonlock.tck.internal.model.Request.PLAIN;
import static io.github.batonlock.tck.internal.rules.ScriptTime.LONG;
import static io.github.batonlock.tck.internal.rules.ScriptTime.PAST_SHORT;
import static io.github.batonlock.tck.internal.rules.ScriptTime.SHORT;
import static io.github.batonlock.tck.internal.rules.ScriptTime.millis;
import static io.github.batonlock.tck.internal.rules.ScriptTime.ticks;

import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.runner.RuleRun;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** H1 to H4: what the holders of a shared name may do, and what they must leave alone. */
final class SharingRules {
  private static final List<Integer> LIMITS = List.of(PLAIN, 1, 2, 3, NO_LIMIT - 1, NO_LIMIT);

  /** More holders than a signed byte can count. */
  private static final int CROWD = 130;

  private SharingRules() {}

  static void limits(RuleRun run) {
    run.requireSharing();
    List<Script> scripts = new ArrayList<>();
    for (int first : LIMITS) {
      for (int later : LIMITS) {
        Script script = new Script().limit(first).acquire("alice").limit(later);
        acquireAll(script, "bob", "carol", "dave").release("alice");
        scripts.add(acquireAll(script, "bob", "carol", "dave", "erin"));
      }
    }
    // The lowest limit is neither the first holder's nor the last's. It goes when its holder does.
    scripts.add(strictInTheMiddle(LONG, script -> script.release("bob")));
    scripts.add(strictInTheMiddle(SHORT, Script::outlive));
    // The limit stays for as long as any holder has it.
    Script twins = acquireAll(new Script().limit(2), "alice", "bob").release("alice");
    scripts.add(acquireAll(twins.limit(NO_LIMIT), "carol", "dave"));
    int crowd = run.callsWithin(100, 5, CROWD);
    scripts.add(crowd(crowd, crowd));
    scripts.add(crowd(crowd, NO_LIMIT));
    Script.check(run, scripts);

    run.play(
        Race.of(
            racingFor(List.of(), NO_LIMIT, PLAIN),
            racingFor(List.of(), 1, NO_LIMIT),
            racingFor(List.of(), 2, 3),
            racingFor(List.of(Request.acquire(Race.NAME, "alice").withLimit(2)), NO_LIMIT, 2)));
  }

  static void ownExpiry(RuleRun run) {
    run.requireSharing();
    List<Script> scripts = new ArrayList<>();
    for (int limit : List.of(2, NO_LIMIT)) {
      // Each way ends with a short lease for Alice, and a long one for Bob.
      List<UnaryOperator<Script>> ways =
          List.of(
              script -> script.acquire("alice", SHORT).acquire("bob"),
              script -> script.acquire("bob").acquire("alice", SHORT),
              script -> script.acquire("alice").acquire("bob").renew("alice", SHORT),
              script -> script.acquire("alice").acquire("bob").acquire("alice", SHORT),
              script -> script.acquire("alice", SHORT).acquire("bob", SHORT).renew("bob", LONG));
      for (UnaryOperator<Script> way : ways) {
        // A lapsed holder has no rights, and is in nobody's way, whichever call finds it first.
        scripts.add(thenAWriter(start(limit, way).outlive().renew("alice", LONG)));
        scripts.add(thenAWriter(start(limit, way).outlive().release("alice")));
        scripts.add(start(limit, way).limit(2).probe("carol").takeOver("carol").acquire("dave"));
        // Without Bob, the name lasts only as long as Alice's lease.
        scripts.add(
            start(limit, way).release("bob").limit(PLAIN).probe("writer").takeOver("writer"));
      }
    }
    Script.check(run, scripts);
  }

  static void onlyItsOwnHolder(RuleRun run) {
    run.requireSharing();
    List<Script> scripts = new ArrayList<>();
    for (int limit : List.of(3, NO_LIMIT)) {
      for (String leaver : List.of("alice", "bob", "carol")) {
        Script script = acquireAll(new Script().limit(limit), "alice", "bob", "carol");
        script.release(leaver).release(leaver).renew(leaver, LONG);
        acquireAll(script.limit(3), "dave", "erin");
        List.of("alice", "bob", "carol", "dave").forEach(script::release);
        scripts.add(script.limit(PLAIN).acquire("writer"));
      }
    }
    for (Lookalikes.Owners owners : Lookalikes.OWNERS) {
      Script script = acquireAll(new Script().limit(2), owners.holder(), "partner");
      for (String stranger : owners.strangers()) {
        script.release(stranger).renew(stranger, millis(1)).acquire(stranger, millis(1));
      }
      scripts.add(
          script.pause(PAST_SHORT).acquire("carol").release(owners.holder()).release("partner"));
    }
    // A stranger extends nothing either.
    scripts.add(
        new Script()
            .limit(NO_LIMIT)
            .acquire("alice", ticks(2))
            .renew("stranger", LONG)
            .limit(PLAIN)
            .takeOver("writer"));
    // A reader's late calls leave the writer that came after it alone, and the other way round.
    for (List<Integer> turns : List.of(List.of(NO_LIMIT, PLAIN), List.of(PLAIN, NO_LIMIT))) {
      Script script = new Script().limit(turns.get(0)).acquire("alice").release("alice");
      script.limit(turns.get(1)).acquire("bob").release("alice").renew("alice", millis(1));
      scripts.add(thenAWriter(script.pause(PAST_SHORT)));
    }
    Script.check(run, scripts);
  }

  static void tokensAndRepeats(RuleRun run) {
    run.requireSharing();
    List<Script> scripts = new ArrayList<>();
    for (int limit : List.of(1, 2, 3, NO_LIMIT)) {
      Script repeats = acquireAll(new Script().limit(limit), "alice", "alice", "bob", "alice");
      acquireAll(repeats, "carol", "bob", "alice", "dave");
      List.of("alice", "bob", "carol", "dave").forEach(repeats::release);
      scripts.add(repeats.limit(PLAIN).acquire("writer"));
      scripts.add(
          thenAWriter(
              new Script().limit(limit).acquire("bob", SHORT).acquire("bob").pause(PAST_SHORT)));

      Script turns = new Script().acquire("writer").release("writer").limit(limit);
      acquireAll(turns, "alice", "bob").release("bob").acquire("carol");
      turns.release("alice").release("carol").acquire("dave").release("dave");
      turns.limit(PLAIN).acquire("writer2").renew("writer2", millis(1)).outlive();
      turns.limit(limit).acquire("erin").renew("erin", millis(1)).outlive();
      scripts.add(turns.limit(PLAIN).acquire("writer3"));
    }
    // An owner that lapsed and comes back is a new holder, and its old token is too low.
    scripts.add(
        new Script()
            .limit(NO_LIMIT)
            .acquire("alice", SHORT)
            .acquire("bob")
            .outlive()
            .acquire("alice"));
    Script.check(run, scripts);
  }

  /** Each owner goes through the next client. */
  private static Script acquireAll(Script script, String... owners) {
    for (int i = 0; i < owners.length; i++) {
      script.by((i + 1) % RuleRun.CLIENTS).acquire(owners[i]);
    }
    return script;
  }

  private static Script start(int limit, UnaryOperator<Script> way) {
    return way.apply(new Script().limit(limit)).by(1);
  }

  /** A writer tries before Bob's release, and after it. */
  private static Script thenAWriter(Script script) {
    return script.limit(PLAIN).acquire("writer").release("bob").acquire("writer");
  }

  private static Script strictInTheMiddle(ScriptTime lease, UnaryOperator<Script> leave) {
    Script script = new Script().limit(5).acquire("alice").limit(3).acquire("bob", lease);
    acquireAll(script.limit(NO_LIMIT), "carol", "dave");
    return acquireAll(leave.apply(script), "dave", "erin", "frank", "grace");
  }

  private static Script crowd(int size, int limit) {
    Script script = new Script().limit(limit);
    for (int i = 0; i <= size; i++) {
      script.acquire("owner" + i);
    }
    return script;
  }

  /** Half of the racers have each limit. */
  private static Race.Round racingFor(List<Request> before, int even, int odd) {
    return Race.round(
        before,
        racer ->
            List.of(
                Request.acquire(Race.NAME, "racer" + racer)
                    .withLimit(racer % 2 == 0 ? even : odd)));
  }
}
