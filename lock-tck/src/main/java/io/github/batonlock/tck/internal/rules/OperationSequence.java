package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Shrinking;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;

/**
 * A generated scenario for M1 or H5: a few owners call the store, through any client.
 *
 * <p>It is a record so that jqwik can tell when it has already tried an equal sequence.
 */
record OperationSequence(List<Operation> operations, String nameSuffix, String ownerSuffix)
    implements Scenario {
  private static final int LENGTH = 30;

  enum Kind {
    ACQUIRE,
    RENEW,
    RELEASE,
    /** A renewal with the id that the owner last released, or a stranger's if there is none. */
    STALE_RENEW,
    /** A release with that same id. */
    STALE_RELEASE,
    PAUSE,
    /** Waits until the name's lease is over, if it is a short one. */
    OUTLIVE
  }

  /** One step. Each kind uses only the fields that it needs. Times are in milliseconds. */
  record Operation(
      Kind kind, int client, String name, String owner, long lease, long pause, int limit) {}

  static Arbitrary<OperationSequence> exclusive() {
    return of(
        operation(
            Arbitraries.of("a", "b"),
            Arbitraries.of("alice", "bob", "carol"),
            Arbitraries.just(Request.PLAIN)));
  }

  /** More owners on one name, so that they reach their limits. */
  static Arbitrary<OperationSequence> shared(Arbitrary<Integer> limits) {
    return of(
        operation(
            Arbitraries.just("a"),
            Arbitraries.of("alice", "bob", "carol", "dave", "erin"),
            limits));
  }

  /** Shrinking first tries the sequence without its waits, which makes all later tries quick. */
  private static Arbitrary<OperationSequence> of(Arbitrary<Operation> operation) {
    return Combinators.combine(
            Shrinking.kept(),
            Shrinking.droppable(Collections.nCopies(LENGTH, operation)),
            Values.nameSuffix(),
            Values.ownerSuffix())
        .as(
            (waits, operations, nameSuffix, ownerSuffix) ->
                new OperationSequence(
                    waits ? operations : withoutWaits(operations), nameSuffix, ownerSuffix));
  }

  @Override
  public void play(ScenarioRun play) {
    Script script = new Script();
    // As in the engine, an id never acquires again once a release has been sent for it. So after
    // each release the owner goes on with a new id: alice, alice1, alice2.
    Map<String, Integer> releases = new HashMap<>();
    // An id keeps the limit of its first acquire.
    Map<String, Integer> limits = new HashMap<>();
    boolean outlived = false;
    for (Operation operation : operations) {
      int released = releases.getOrDefault(operation.owner, 0);
      String id = id(operation.owner, released);
      String staleId = released == 0 ? id("stranger", 0) : id(operation.owner, released - 1);
      ScriptTime lease = ScriptTime.millis(operation.lease);
      script.by(operation.client).on(operation.name + nameSuffix);
      switch (operation.kind) {
        case ACQUIRE ->
            script.limit(limits.computeIfAbsent(id, first -> operation.limit)).acquire(id, lease);
        case RENEW -> script.renew(id, lease);
        case RELEASE -> {
          script.release(id);
          releases.put(operation.owner, released + 1);
        }
        case STALE_RENEW -> script.renew(staleId, lease);
        case STALE_RELEASE -> script.release(staleId);
        case PAUSE -> script.pause(ScriptTime.millis(operation.pause));
        case OUTLIVE -> {
          if (!outlived) { // Only once, as it costs the whole expiry slack.
            script.outlive();
          }
          outlived = true;
        }
      }
    }
    // No step counts on finding a lease alive, so one that runs out is no reason to play again.
    script.then(ModelChecker::allowLapses).play(play);
  }

  private String id(String owner, int released) {
    return owner + (released == 0 ? "" : released) + ownerSuffix;
  }

  private static Arbitrary<Operation> operation(
      Arbitrary<String> names, Arbitrary<String> owners, Arbitrary<Integer> limits) {
    Arbitrary<Kind> kind =
        Arbitraries.frequency(
            Tuple.of(8, Kind.ACQUIRE),
            Tuple.of(4, Kind.RENEW),
            Tuple.of(2, Kind.RELEASE),
            Tuple.of(1, Kind.STALE_RENEW),
            Tuple.of(2, Kind.STALE_RELEASE),
            Tuple.of(2, Kind.PAUSE),
            Tuple.of(2, Kind.OUTLIVE));
    Arbitrary<Long> lease =
        Combinators.combine(
                Arbitraries.frequency(Tuple.of(1, true), Tuple.of(2, false)), Values.millis(1, 200))
            .as((isLong, millis) -> isLong ? Request.LONG_LEASE : millis);
    return Combinators.combine(
            kind,
            Arbitraries.of(IntStream.range(0, RuleRun.CLIENTS).boxed().toList()),
            names,
            owners,
            lease,
            Values.millis(0, 99),
            limits)
        .as(Operation::new);
  }

  private static List<Operation> withoutWaits(List<Operation> operations) {
    return operations.stream()
        .filter(each -> each.kind != Kind.PAUSE && each.kind != Kind.OUTLIVE)
        .toList();
  }
}
