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

/** The M rules: the S and P rules all together, under operations that jqwik generates. */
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

  private ModelRules() {}

  static void randomSequences(RuleRun run) {
    run.cases.check(OperationSequence.arbitrary(), SEQUENCES, run.callsWithin(100, 4, SEQUENCES));
  }

  static void concurrentHistories(RuleRun run) {
    for (int i = 0; i < 2; i++) {
      run.play(new Race(ScriptTime.millis(0), run.cases.many(rounds(), ROUNDS)));
    }
  }

  private static Arbitrary<Race.Round> rounds() {
    Arbitrary<Long> lease = Arbitraries.frequency(Tuple.of(3, Request.LONG_LEASE), Tuple.of(1, 1L));
    Arbitrary<Move> move =
        Arbitraries.frequency(
            Tuple.of(6, Move.ACQUIRE),
            Tuple.of(1, Move.RENEW),
            Tuple.of(4, Move.RELEASE),
            Tuple.of(1, Move.RENEW_AS_ALICE),
            Tuple.of(2, Move.RELEASE_AS_ALICE));
    Arbitrary<Step> step = Combinators.combine(move, lease).as(Step::new);
    Arbitrary<List<Step>> racer = Shrinking.listOf(Collections.nCopies(MOVES_PER_RACER, step));
    return Combinators.combine(
            Arbitraries.of(false, true),
            lease,
            Shrinking.listOf(Collections.nCopies(Race.RACERS, racer)))
        .as(
            (held, aliceLease, racers) ->
                Race.round(
                    held ? List.of(Request.acquire(Race.NAME, "alice", aliceLease)) : List.of(),
                    number -> requests(number, racers.get(number))));
  }

  /** A racer takes a new id after each release, as the engine does. */
  private static List<Request> requests(int racer, List<Step> steps) {
    List<Request> requests = new ArrayList<>();
    int released = 0;
    for (Step step : steps) {
      String owner = "racer" + racer + "." + released;
      requests.add(
          switch (step.move) {
            case ACQUIRE -> Request.acquire(Race.NAME, owner, step.lease);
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
