package io.github.batonlock.tck.internal.rules;

import static io.github.batonlock.tck.internal.rules.Script.onSameAndOtherClient;
import static io.github.batonlock.tck.internal.rules.ScriptTime.LONG;
import static io.github.batonlock.tck.internal.rules.ScriptTime.PAST_SHORT;
import static io.github.batonlock.tck.internal.rules.ScriptTime.SHORT;
import static io.github.batonlock.tck.internal.rules.ScriptTime.millis;
import static io.github.batonlock.tck.internal.rules.ScriptTime.ticks;

import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The P rules. */
final class ProgressRules {
  private ProgressRules() {}

  static void freeNameIsGranted(RuleRun run) {
    List<Script> scripts = new ArrayList<>();
    for (long lease :
        List.of(1L, 50L, 1500L, Request.LONG_LEASE, Duration.ofDays(365).toMillis())) {
      scripts.add(
          new Script().by(scripts.size() % RuleRun.CLIENTS).acquire("alice", millis(lease)));
    }
    Script.check(run, scripts);
    List<Request> used =
        List.of(Request.acquire(Race.NAME, "alice"), Request.release(Race.NAME, "alice"));
    run.play(Race.of(Race.allAcquire(used), Race.allAcquire(List.of())));
    run.play(List.of(Race.forLapsedLock(), ContentionLoop.on(ContentionLoop.Focus.EXCLUSION)));
  }

  static void releaseFreesAtOnce(RuleRun run) {
    List<Script> scripts = new ArrayList<>();
    for (int other = 0; other < 2; other++) {
      scripts.add(
          new Script().acquire("alice").release("alice").by(other).acquire("bob").release("bob"));
      scripts.add(
          new Script()
              .acquire("alice")
              .renew("alice", LONG)
              .release("alice")
              .by(other)
              .acquire("bob"));
      // The other client may remember that the name was busy.
      scripts.add(
          new Script()
              .acquire("alice")
              .by(other)
              .acquire("bob")
              .by(0)
              .release("alice")
              .by(other)
              .acquire("bob"));
      // Any client and any thread can release for an owner. forceRelease depends on that.
      scripts.add(
          new Script()
              .acquire("alice")
              .by(other)
              .step(Request.Op.RELEASE, "alice", millis(0), ProgressRules::onAnotherThread)
              .by(0)
              .acquire("bob"));
    }
    for (Lookalikes.Owners owners : Lookalikes.OWNERS) {
      scripts.add(
          new Script().acquire(owners.holder()).release(owners.holder()).by(1).acquire("bob"));
    }
    Script.check(run, scripts);
  }

  static void lapses(RuleRun run) {
    List<Script> scripts = new ArrayList<>();
    // The last lease is so long that a store which stretches leases by a factor overruns the slack.
    for (ScriptTime lease :
        List.of(
            millis(1), millis(run.cases.one(Values.millis(1, 99))), SHORT, ticks(3).plusSlack())) {
      // Those without a refusal come first, since a failure there cannot be the fault of S6.
      scripts.add(0, new Script().acquire("alice", lease).outlive().by(1).acquire("bob"));
      scripts.addAll(
          onSameAndOtherClient(
              other -> new Script().acquire("alice", lease).by(other).takeOver("bob")));
    }
    scripts.add(
        new Script()
            .acquire("alice")
            .release("alice")
            .acquire("bob", SHORT)
            .by(1)
            .takeOver("carol"));
    scripts.add(
        new Script()
            .acquire("alice", SHORT)
            .outlive()
            .acquire("bob", SHORT)
            .by(1)
            .takeOver("carol"));
    Script.check(run, scripts);
  }

  static void renewalSetsTheEnd(RuleRun run) {
    List<Script> scripts = setsTheEnd(Script::renew);
    scripts.add(new Script().acquire("alice").renew("alice", millis(1)).by(1).takeOver("bob"));
    scripts.add(
        new Script()
            .acquire("alice")
            .by(1)
            .step(Request.Op.RENEW, "alice", SHORT, ProgressRules::onAnotherThread)
            .takeOver("bob"));
    Script.check(run, scripts);
  }

  static void repeatedAcquire(RuleRun run) {
    List<Script> scripts = setsTheEnd(Script::acquire);
    scripts.addAll(
        onSameAndOtherClient(
            other ->
                new Script()
                    .acquire("alice")
                    .by(other)
                    .acquire("alice")
                    .acquire("alice")
                    .by(2)
                    .acquire("bob")
                    .by(0)
                    .release("alice")
                    .by(2)
                    .acquire("bob")));
    // Between the two acquires, a grant of another name raises the store's token counter.
    scripts.add(
        new Script()
            .acquire("first")
            .release("first")
            .acquire("alice")
            .on("other")
            .acquire("carol")
            .on("job")
            .acquire("alice")
            .release("alice")
            .acquire("bob"));
    scripts.add(
        new Script().acquire("alice", SHORT).outlive().acquire("alice").by(1).acquire("bob"));
    Script.check(run, scripts);
  }

  private static List<Script> setsTheEnd(Script.LeaseStep step) {
    List<Script> scripts = new ArrayList<>();
    for (int other = 0; other < 2; other++) {
      scripts.add(
          step.addTo(new Script().acquire("alice", SHORT).by(other), "alice", LONG)
              .pause(PAST_SHORT)
              .by(2)
              .acquire("bob")
              .release("alice"));
      scripts.add(
          step.addTo(new Script().acquire("alice").by(other), "alice", SHORT)
              .by(2)
              .probe("bob")
              .takeOver("bob"));
    }
    // A request for the same lease again must count from now, not from the grant or from the old
    // end.
    ScriptTime lease = ticks(3);
    scripts.add(
        step.addTo(new Script().acquire("alice", lease).pause(SHORT), "alice", lease)
            .by(1)
            .probe("bob"));
    Script often = new Script().acquire("alice", lease);
    for (int i = 0; i < 6; i++) {
      step.addTo(often, "alice", lease);
    }
    scripts.add(often.by(1).takeOver("bob"));
    return scripts;
  }

  private static void onAnotherThread(ModelChecker checker, StoreClient client, Request request) {
    RuleRun.result(checker.play.run.start(() -> checker.call(client, request)));
  }
}
