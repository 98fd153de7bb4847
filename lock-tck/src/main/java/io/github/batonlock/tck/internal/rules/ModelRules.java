package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The S and P rules all together, under operations chosen at random. */
final class ModelRules {
  private static final List<String> NAMES = List.of("a", "b");
  private static final int STEPS = 30;

  private ModelRules() {}

  static void randomSequences(RuleRun run) {
    List<Scenario> scripts = new ArrayList<>();
    for (int i = 0; i < run.callsWithin(100, 4, 40); i++) {
      scripts.add(sequence(run.random));
    }
    Script.check(run, scripts);
  }

  static void concurrentHistories(RuleRun run) {
    for (int i = 0; i < 2; i++) {
      run.play(new Race(run, ModelRules::round));
    }
  }

  private static Script sequence(Random random) {
    Script script = new Script();
    List<String> active = new ArrayList<>(List.of("owner0", "owner1", "owner2"));
    List<String> known = new ArrayList<>(active);
    int waits = 0;
    for (int step = 0; step < STEPS; step++) {
      script.by(random.nextInt(RuleRun.CLIENTS)).on(pick(random, NAMES));
      String owner = pick(random, active);
      ScriptTime lease =
          random.nextInt(3) == 0 ? ScriptTime.LONG : ScriptTime.millis(1 + random.nextInt(200));
      switch (random.nextInt(10)) {
        case 0, 1, 2, 3 -> script.acquire(owner, lease);
        case 4, 5 -> script.renew(random.nextBoolean() ? owner : pick(random, known), lease);
        case 6 -> {
          // As in the engine, an id never acquires again once a release has been sent for it.
          String successor = "owner" + known.size();
          script.release(owner);
          active.set(active.indexOf(owner), successor);
          known.add(successor);
        }
        case 7 ->
            script.release(
                pick(
                    random,
                    Stream.concat(
                            Stream.of("stranger"),
                            known.stream().filter(id -> !active.contains(id)))
                        .toList()));
        case 8 -> script.pause(ScriptTime.millis(random.nextInt(100)));
        default -> {
          if (waits++ == 0) {
            script.outlive();
          }
        }
      }
    }
    // Leases run out at any point of a random script, and no step is there to find one alive.
    return script.then(ModelChecker::allowLapses);
  }

  private static Race.Round round(Random random) {
    List<Request> before =
        random.nextBoolean()
            ? List.of()
            : List.of(Request.acquire(Race.NAME, "alice", lease(random)));
    return Race.round(
        before,
        racer -> {
          List<Request> requests = new ArrayList<>();
          int released = 0;
          for (int step = 0; step < 4; step++) {
            String owner = "racer" + racer + "." + released;
            switch (random.nextInt(7)) {
              case 0, 1, 2 -> requests.add(Request.acquire(Race.NAME, owner, lease(random)));
              case 3 ->
                  requests.add(
                      Request.renew(
                          Race.NAME, random.nextBoolean() ? owner : "alice", lease(random)));
              case 4 -> requests.add(Request.release(Race.NAME, "alice"));
              default -> {
                requests.add(Request.release(Race.NAME, owner));
                released++;
              }
            }
          }
          return requests;
        });
  }

  private static long lease(Random random) {
    return random.nextInt(4) == 0 ? 1 : ScenarioRun.LONG_LEASE;
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
