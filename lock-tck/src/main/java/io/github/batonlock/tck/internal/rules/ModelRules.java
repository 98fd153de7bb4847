package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Shrinking;
import io.github.batonlock.tck.internal.runner.RuleRun;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;

/** The M rules and H5: the other rules all together, under operations that jqwik generates. */
final class ModelRules {
  private static final int SEQUENCES = 40;

  /** Different rounds in a race. A quick store gets through them more than once. */
  private static final int ROUNDS = 250;

  private static final int MOVES_PER_RACER = 4;

  /** What a racer does next. Alice is the owner who may hold the name when a round starts. */
  private enum Move {
    ACQUIRE,
    RENEW,
    RELEASE,
    RENEW_AS_ALICE,
    RELEASE_AS_ALICE
  }

  private record Step(Move move, long lease) {}

  private record Racer(int limit, List<Step> steps) {}

  private ModelRules() {}

  static void randomSequences(RuleRun run) {
    run.cases.check(OperationSequence.exclusive(), SEQUENCES, run.callsWithin(100, 4, SEQUENCES));
  }

  static void concurrentHistories(RuleRun run) {
    for (int i = 0; i < 2; i++) {
      run.play(
          new Race(
              ScriptTime.millis(0),
              run.cases.many(rounds(Arbitraries.just(Request.PLAIN)), ROUNDS)));
    }
  }

  static void mixedLimits(RuleRun run) {
    run.requireSharing();
    Arbitrary<Integer> limits =
        Arbitraries.frequency(
            Tuple.of(4, Request.NO_LIMIT),
            Tuple.of(3, 2),
            Tuple.of(3, 3),
            Tuple.of(1, 1),
            Tuple.of(1, Request.PLAIN));
    run.cases.check(
        OperationSequence.shared(limits), SEQUENCES, run.callsWithin(100, 4, SEQUENCES));
    run.play(new Race(ScriptTime.millis(0), run.cases.many(rounds(limits), ROUNDS)));
  }

  private static Arbitrary<Race.Round> rounds(Arbitrary<Integer> limit) {
    Arbitrary<Long> lease = Arbitraries.frequency(Tuple.of(3, Request.LONG_LEASE), Tuple.of(1, 1L));
    Arbitrary<Move> move =
        Arbitraries.frequency(
            Tuple.of(6, Move.ACQUIRE),
            Tuple.of(1, Move.RENEW),
            Tuple.of(4, Move.RELEASE),
            Tuple.of(1, Move.RENEW_AS_ALICE),
            Tuple.of(2, Move.RELEASE_AS_ALICE));
    Arbitrary<Step> step = Combinators.combine(move, lease).as(Step::new);
    Arbitrary<Racer> racer =
        Combinators.combine(limit, Shrinking.listOf(Collections.nCopies(MOVES_PER_RACER, step)))
            .as(Racer::new);
    return Combinators.combine(
            Arbitraries.of(false, true),
            lease,
            limit,
            Shrinking.listOf(Collections.nCopies(Race.RACERS, racer)))
        .as(
            (held, aliceLease, aliceLimit, racers) ->
                Race.round(
                    held
                        ? List.of(
                            Request.acquire(Race.NAME, "alice", aliceLease).withLimit(aliceLimit))
                        : List.of(),
                    number -> requests(number, racers.get(number))));
  }

  /** A racer takes a new id after each release, as the engine does. */
  private static List<Request> requests(int number, Racer racer) {
    List<Request> requests = new ArrayList<>();
    int released = 0;
    for (Step step : racer.steps) {
      String owner = "racer" + number + "." + released;
      requests.add(
          switch (step.move) {
            case ACQUIRE -> Request.acquire(Race.NAME, owner, step.lease).withLimit(racer.limit);
            case RENEW -> Request.renew(Race.NAME, owner, step.lease);
            case RELEASE -> Request.release(Race.NAME, owner);
            case RENEW_AS_ALICE -> Request.renew(Race.NAME, "alice", step.lease);
            case RELEASE_AS_ALICE -> Request.release(Race.NAME, "alice");
          });
      if (step.move == Move.RELEASE) {
        released++;
      }
    }
    return requests;
  }
}
