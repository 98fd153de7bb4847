package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Linearizability;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Starts several threads on one name at the same instant, round after round, and checks that each
 * round's history is linearizable.
 */
final class Race implements Scenario {
  static final int RACERS = 4;

  /** The name and owners in a round are labels, which the race makes unique. */
  static final String NAME = "race";

  private static final int FEWEST_ROUNDS = 4;
  private static final long RACE_MILLIS = 400;
  private static final long SPIN_NANOS = 100_000;

  /** The requests that prepare the name, and then each racer's requests. */
  record Round(List<Request> before, List<List<Request>> racers) {}

  private final ScriptTime rest;
  private final List<Round> rounds;

  /** {@code rest} is the time between a round's preparation and its start. */
  Race(ScriptTime rest, List<Round> rounds) {
    this.rest = rest;
    this.rounds = rounds;
  }

  /** Plays these rounds in turn, over and over, until the race's time is up. */
  static Race of(Round... rounds) {
    return new Race(ScriptTime.millis(0), List.of(rounds));
  }

  /** A round in which each racer's requests follow from its number. */
  static Round round(List<Request> before, IntFunction<List<Request>> racer) {
    return new Round(before, IntStream.range(0, RACERS).mapToObj(racer).toList());
  }

  /** Every racer tries for the name once. */
  static Round allAcquire(List<Request> before) {
    return round(before, racer -> List.of(Request.acquire(NAME, "racer" + racer)));
  }

  /** A race for a lapsed lock, since stores often have separate code for that case. */
  static Race forLapsedLock() {
    return new Race(
        ScriptTime.millis(10).plusSlack(),
        List.of(allAcquire(List.of(Request.acquire(NAME, "alice", 1)))));
  }

  @Override
  public void play(ScenarioRun play) {
    int batch = play.run.callsWithin(RACE_MILLIS / 16, FEWEST_ROUNDS, 400);
    long end = Time.in(play.stretched(RACE_MILLIS));
    int played = 0;
    do {
      List<RoundRun> roundRuns = new ArrayList<>();
      for (int i = 0; i < batch; i++) {
        roundRuns.add(new RoundRun(play, ++played, rounds.get(played % rounds.size())));
      }
      play.sleep(rest.in(play));
      runAll(play, roundRuns);
      roundRuns.forEach(RoundRun::judge);
    } while (Time.now() < end);
    play.requireAllAnswered();
  }

  private static void runAll(ScenarioRun play, List<RoundRun> roundRuns) {
    long end = Time.in(RACE_MILLIS);
    Phaser gate =
        new Phaser(RACERS) {
          @Override
          protected boolean onAdvance(int round, int parties) {
            // Ends the batch early on a busy machine, where a round takes milliseconds.
            return round >= FEWEST_ROUNDS && Time.now() > end;
          }
        };
    IntStream.range(0, RACERS)
        .mapToObj(
            racer ->
                play.run.start(
                    () -> {
                      for (RoundRun roundRun : roundRuns) {
                        if (gate.arriveAndAwaitAdvance() < 0) {
                          break;
                        }
                        roundRun.run(racer);
                      }
                      return racer;
                    }))
        .toList()
        .forEach(RuleRun::result);
  }

  /** One round, on a name of its own. */
  private static final class RoundRun {
    private final ScenarioRun play;
    private final int number;
    private final boolean oneClient;
    private final List<List<Request>> racers;
    private final Queue<Call> history = new ConcurrentLinkedQueue<>();
    private final AtomicInteger awake = new AtomicInteger();

    RoundRun(ScenarioRun play, int number, Round round) {
      this.play = play;
      this.number = number;
      this.oneClient = number % 3 == 0; // Threads that share a client can race too.
      this.racers = round.racers.stream().map(this::withUniqueLabels).toList();
      withUniqueLabels(round.before)
          .forEach(request -> history.add(play.send(play.client(0), request)));
    }

    void run(int racer) {
      StoreClient client = play.client(oneClient ? 0 : racer % RuleRun.CLIENTS);
      // Threads wake microseconds apart, which is longer than the window of a race in an in-memory
      // store. So every second thread spins until the next one is awake too.
      int place = awake.incrementAndGet();
      long giveUp = Time.now() + SPIN_NANOS;
      while (place % 2 == 1 && awake.get() == place && Time.now() < giveUp) {
        Thread.onSpinWait();
      }
      racers.get(racer).forEach(request -> history.add(play.send(client, request)));
    }

    /** Fails the rule if the round's history is not linearizable. */
    void judge() {
      // Try a release for everyone who got a grant. That shows whom the store takes for the holder.
      history.stream()
          .filter(call -> call.yes() && call.request().op() == Request.Op.ACQUIRE)
          .map(call -> Request.release(call.request().name(), call.request().owner()))
          .distinct()
          .toList()
          .forEach(release -> history.add(play.send(play.client(0), release)));
      List<Call> calls = List.copyOf(history);
      if (calls.stream().noneMatch(Call::threw)
          && !Linearizability.holds(calls, play.provider.slack)) {
        List<Call> fewest = Linearizability.shrink(calls, play.provider.slack);
        fewest.forEach(play::record);
        new ModelChecker(play).judgeOverlapping(fewest);
      }
    }

    private List<Request> withUniqueLabels(List<Request> requests) {
      return requests.stream()
          .map(
              request ->
                  new Request(
                      request.op(),
                      play.unique(request.name() + "-" + number),
                      play.unique(request.owner() + "-" + number),
                      request.lease(),
                      request.limit()))
          .toList();
    }
  }
}
