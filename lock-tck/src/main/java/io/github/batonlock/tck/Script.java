package io.github.batonlock.tck;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A sequence of steps for a {@link Referee}. It states no expected answers, as the model knows
 * them. So any part of a script is a script too, and one that fails can be shrunk.
 */
final class Script implements Scenario {
  private static final long SHRINK_FOR = 4000;

  private final List<Consumer<Referee>> steps;
  private int client;
  private String name = "job";

  Script() {
    this(List.of());
  }

  private Script(List<Consumer<Referee>> steps) {
    this.steps = new ArrayList<>(steps);
  }

  /** Plays the scenarios side by side, and shrinks a script among them that fails. */
  static void check(Run run, List<? extends Scenario> scenarios) {
    try {
      run.play(scenarios);
    } catch (Finding finding) {
      throw finding.kind == Finding.Kind.BROKEN ? shrink(run, finding) : finding;
    }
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

  Script acquire(String owner, Span lease) {
    return step(Request.Op.ACQUIRE, owner, lease, Referee::call);
  }

  /** Acquires for longer than the script lasts. */
  Script acquire(String owner) {
    return acquire(owner, Span.LONG);
  }

  Script renew(String owner, Span lease) {
    return step(Request.Op.RENEW, owner, lease, Referee::call);
  }

  Script release(String owner) {
    return step(Request.Op.RELEASE, owner, Span.millis(0), Referee::call);
  }

  Script inspect() {
    return step(Request.Op.INSPECT, "nobody", Span.millis(0), Referee::call);
  }

  /** Polls until the owner gets the name, which shows that the lease does not end late. */
  Script takeOver(String owner) {
    return step(Request.Op.ACQUIRE, owner, Span.LONG, Referee::pollUntilLapsed);
  }

  /** Has a rival try up to the last moment, which shows that the lease does not end early. */
  Script probe(String rival) {
    return step(Request.Op.ACQUIRE, rival, Span.LONG, Referee::probe);
  }

  /** Waits until the lease is over, with no call that could make the store notice. */
  Script outlive() {
    String label = name;
    return then(referee -> referee.outlive(referee.trial.own(label)));
  }

  Script pause(Span time) {
    return then(referee -> referee.trial.sleep(time.in(referee.trial)));
  }

  /** Closes every client and opens new ones. Such a script has to be played alone. */
  Script reopen() {
    return then(
        referee -> {
          referee.trial.note("all", "are closed, and new clients opened");
          referee.trial.run.reopen(referee.trial);
        });
  }

  /** What a step does with its request. */
  interface Move {
    void make(Referee referee, Client client, Request request);
  }

  Script step(Request.Op op, String owner, Span lease, Move move) {
    int index = client;
    String label = name;
    return then(
        referee -> {
          Trial trial = referee.trial;
          Request request = new Request(op, trial.own(label), trial.own(owner), lease.in(trial));
          move.make(referee, trial.client(index), request);
        });
  }

  Script then(Consumer<Referee> step) {
    steps.add(step);
    return this;
  }

  @Override
  public void play(Trial trial) {
    Referee referee = new Referee(trial);
    for (int i = 0; i < steps.size(); i++) {
      try {
        trial.sleep(0);
        steps.get(i).accept(referee);
      } catch (Finding finding) {
        finding.scenario = new Script(steps.subList(0, i + 1));
        throw finding;
      }
    }
    referee.conclude();
  }

  /**
   * Cuts ever smaller stretches out of the script for as long as it still fails. The candidates of
   * one size are played side by side, because each may have to wait for a lease.
   */
  private static Finding shrink(Run run, Finding found) {
    Finding smallest = found;
    long end = Time.in(SHRINK_FOR);
    int stretch = Integer.MAX_VALUE;
    while (smallest.scenario instanceof Script script && Time.now() < end) {
      stretch = Math.min(stretch, script.steps.size() / 2);
      if (stretch == 0) {
        break;
      }
      Finding smaller = run.firstBroken(script.without(stretch));
      if (smaller == null) {
        stretch /= 2;
      } else {
        smallest = smaller;
      }
    }
    return smallest;
  }

  private List<Script> without(int stretch) {
    List<Script> candidates = new ArrayList<>();
    for (int from = 0; from + stretch < steps.size(); from += stretch) {
      Script candidate = new Script(steps);
      candidate.steps.subList(from, from + stretch).clear();
      candidates.add(candidate);
    }
    return candidates;
  }
}
