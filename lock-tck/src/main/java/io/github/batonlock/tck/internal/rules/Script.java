package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Shrinking;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * A scenario that is a sequence of steps. It states no expected answers, because a {@link
 * ModelChecker} knows them. So a script with steps left out is still a valid script, which lets
 * jqwik shrink one that fails.
 */
final class Script implements Scenario {
  private final List<Consumer<ModelChecker>> steps;
  private int client;
  private String name = "job";
  private int limit = Request.PLAIN;

  Script() {
    this(List.of());
  }

  private Script(List<Consumer<ModelChecker>> steps) {
    this.steps = new ArrayList<>(steps);
  }

  /** Plays the scenarios side by side. If the one that fails is a script, it is shrunk. */
  static void check(RuleRun run, List<? extends Scenario> scenarios) {
    try {
      run.play(scenarios);
    } catch (Finding finding) {
      throw finding.scenario instanceof Script failed
          ? run.cases.shrink(Shrinking.sublistsOf(failed.steps).map(Script::new), finding)
          : finding;
    }
  }

  /** Builds the script twice: for client 0, which takes the lock, and for client 1. */
  static List<Script> onSameAndOtherClient(IntFunction<Script> script) {
    return new ArrayList<>(List.of(script.apply(0), script.apply(1)));
  }

  /** The following steps go through this client. */
  Script by(int client) {
    this.client = client;
    return this;
  }

  /** The following steps are about this name. */
  Script on(String name) {
    this.name = name;
    return this;
  }

  /** The following acquires have this limit. An owner must keep to one limit. */
  Script limit(int limit) {
    this.limit = limit;
    return this;
  }

  Script acquire(String owner, ScriptTime lease) {
    return step(Request.Op.ACQUIRE, owner, lease, ModelChecker::call);
  }

  /** Acquires for longer than the script lasts. */
  Script acquire(String owner) {
    return acquire(owner, ScriptTime.LONG);
  }

  Script renew(String owner, ScriptTime lease) {
    return step(Request.Op.RENEW, owner, lease, ModelChecker::call);
  }

  Script release(String owner) {
    return step(Request.Op.RELEASE, owner, ScriptTime.millis(0), ModelChecker::call);
  }

  Script inspect() {
    return step(Request.Op.INSPECT, "nobody", ScriptTime.millis(0), ModelChecker::call);
  }

  /** Polls until the owner gets the name, which shows that the lease does not end late. */
  Script takeOver(String owner) {
    return step(Request.Op.ACQUIRE, owner, ScriptTime.LONG, ModelChecker::pollUntilLapsed);
  }

  /** Lets a rival try until just before the lease ends, which shows that it does not end early. */
  Script probe(String rival) {
    return step(Request.Op.ACQUIRE, rival, ScriptTime.LONG, ModelChecker::probe);
  }

  /** Waits until the lease is over, with no call that could make the store notice. */
  Script outlive() {
    String label = name;
    return then(checker -> checker.outlive(checker.play.unique(label)));
  }

  Script pause(ScriptTime time) {
    return then(checker -> checker.play.sleep(time.in(checker.play)));
  }

  /** Closes every client and opens new ones. Such a script has to be played alone. */
  Script reopen() {
    return then(
        checker -> {
          checker.play.note("all", "are closed, and new clients opened");
          checker.play.run.reopen(checker.play);
        });
  }

  /** Adds a step that asks for a lease: {@code Script::acquire} or {@code Script::renew}. */
  interface LeaseStep {
    Script addTo(Script script, String owner, ScriptTime lease);
  }

  /** What a step does with its request. */
  interface Move {
    void make(ModelChecker checker, StoreClient client, Request request);
  }

  Script step(Request.Op op, String owner, ScriptTime lease, Move move) {
    int index = client;
    int claimed = op == Request.Op.ACQUIRE ? limit : Request.PLAIN;
    String label = name;
    return then(
        checker -> {
          ScenarioRun play = checker.play;
          Request request =
              new Request(op, play.unique(label), play.unique(owner), lease.in(play), claimed);
          move.make(checker, play.client(index), request);
        });
  }

  Script then(Consumer<ModelChecker> step) {
    steps.add(step);
    return this;
  }

  @Override
  public void play(ScenarioRun play) {
    ModelChecker checker = new ModelChecker(play);
    for (int i = 0; i < steps.size(); i++) {
      try {
        play.sleep(0);
        steps.get(i).accept(checker);
      } catch (Finding finding) {
        finding.scenario = new Script(steps.subList(0, i + 1));
        throw finding;
      }
    }
    checker.conclude();
  }
}
