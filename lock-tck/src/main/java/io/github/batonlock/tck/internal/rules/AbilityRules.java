package io.github.batonlock.tck.internal.rules;

import static io.github.batonlock.tck.internal.rules.ScriptTime.LONG;
import static io.github.batonlock.tck.internal.rules.ScriptTime.SHORT;
import static io.github.batonlock.tck.internal.rules.ScriptTime.millis;
import static io.github.batonlock.tck.internal.rules.ScriptTime.ticks;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Renewal;
import io.github.batonlock.tck.internal.model.Answer;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Mode;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;

/** I1, B1, H8 and H9: inspection, and renewing many leases at once. */
final class AbilityRules {
  /** How many renewals {@link #mixedBatch} sends. */
  private static final int MIXED_BATCH = 9;

  private AbilityRules() {}

  static void inspection(RuleRun run) {
    run.require(Inspection.class, "the store has no Inspection");
    List<Script> scripts = new ArrayList<>();
    for (Lookalikes.Owners owners : Lookalikes.OWNERS) {
      scripts.add(
          new Script()
              .inspect()
              .acquire(owners.holder())
              .by(1)
              .inspect()
              .acquire("bob")
              .inspect()
              .release(owners.holder())
              .inspect()
              .by(0)
              .inspect());
    }
    for (int other = 0; other < 2; other++) {
      scripts.add(
          new Script()
              .acquire("alice", SHORT)
              .by(other)
              .inspect()
              .outlive()
              .inspect()
              .acquire("bob")
              .by(0)
              .inspect());
      scripts.add(
          new Script()
              .acquire("alice", SHORT)
              .by(other)
              .step(Request.Op.INSPECT, "nobody", SHORT, ModelChecker::pollUntilLapsed));
    }
    scripts.add(
        new Script()
            .acquire("alice")
            .pause(ticks(2).plusSlack())
            .inspect()
            .renew("alice", millis(Duration.ofDays(365).toMillis()))
            .inspect()
            .renew("alice", millis(20_500))
            .inspect()
            .release("alice"));
    scripts.add(
        new Script().acquire("alice", ticks(3)).by(1).inspect().probe("bob").takeOver("bob"));
    Script.check(run, scripts);
  }

  static void batchRenewal(RuleRun run) {
    run.require(BatchRenewal.class, "the store has no BatchRenewal");
    List<Integer> order =
        run.cases.one(Arbitraries.shuffle(IntStream.range(0, MIXED_BATCH).boxed().toList()));
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.add(play -> mixedBatch(play, order));
    scenarios.add(AbilityRules::largeBatch);
    scenarios.add(play -> renewAll(play, play.client(0), List.of()));
    if (ProxiedClient.isPossible(run)) {
      scenarios.add(AbilityRules::failedBatch);
    }
    run.play(scenarios);
  }

  static void sharedInspection(RuleRun run) {
    run.requireSharing();
    run.require(Inspection.class, "the store has no Inspection");
    List<Script> scripts = new ArrayList<>();
    for (int limit : List.of(2, Request.NO_LIMIT)) {
      // The short lease is the first and the last in turn, in case a store names either.
      for (List<ScriptTime> leases : List.of(List.of(ticks(2), LONG), List.of(LONG, ticks(2)))) {
        Supplier<Script> both =
            () ->
                new Script()
                    .limit(limit)
                    .acquire("alice", leases.get(0))
                    .acquire("bob", leases.get(1))
                    .by(1)
                    .inspect();
        scripts.add(both.get().outlive().inspect().release("alice").release("bob").inspect());
        scripts.add(both.get().release("alice").inspect().outlive().inspect());
        scripts.add(both.get().release("bob").inspect().outlive().inspect());
      }
    }
    Script.check(run, scripts);
  }

  static void sharedBatchRenewal(RuleRun run) {
    run.requireSharing();
    run.require(BatchRenewal.class, "the store has no BatchRenewal");
    run.play(AbilityRules::sharedBatch);
  }

  /** One batch has several holders of one name, a stranger to it, and an exclusive lock. */
  private static void sharedBatch(ScenarioRun play) {
    ModelChecker checker = new ModelChecker(play);
    StoreClient client = play.client(0);
    String name = play.unique("job");
    ObjLongConsumer<String> read =
        (label, lease) ->
            checker.call(
                client,
                Request.acquire(name, play.unique(label), lease).withLimit(Request.NO_LIMIT));
    Request exclusive = Request.acquire(play.unique("other job"), play.unique("writer"));
    checker.call(client, exclusive);
    read.accept("left-out", Request.LONG_LEASE);
    read.accept("shortened", Request.LONG_LEASE);
    read.accept("lapsed", 1);
    checker.outlive(name);
    read.accept("lengthened", 2 * play.tick);
    long pastItsOldEnd = Time.in(ticks(2.5).plusSlack().in(play));

    List<Request> batch =
        List.of(
            Request.renew(name, play.unique("lapsed")),
            Request.renew(name, play.unique("lengthened")),
            Request.renew(exclusive.name(), exclusive.owner()),
            Request.renew(name, play.unique("stranger")),
            Request.renew(name, play.unique("shortened"), play.tick));
    judgeBatch(checker, client, batch);
    checker.outlive(name);
    play.sleepUntil(pastItsOldEnd);
    batch.forEach(each -> checker.call(client, Request.release(each.name(), each.owner())));
    checker.call(client, Request.release(name, play.unique("left-out")));
    checker.conclude();
  }

  private static List<Call> judgeBatch(
      ModelChecker checker, StoreClient client, List<Request> batch) {
    ScenarioRun play = checker.play;
    List<Call> calls = renewAll(play, client, batch);
    calls.forEach(call -> play.record(call, "in one batch"));
    calls.forEach(call -> checker.judge(play.answered(call)));
    return calls;
  }

  /**
   * One batch has a name in each state, and each label says which. Only a stranger renews
   * "foreign". Both a stranger and the holder renew "contested".
   */
  private static void mixedBatch(ScenarioRun play, List<Integer> order) {
    ModelChecker checker = new ModelChecker(play);
    StoreClient client = play.client(0);
    List<Request> batch = new ArrayList<>();
    for (String label :
        List.of("lapsed", "released", "foreign", "contested", "shortened", "kept", "lengthened")) {
      ScriptTime lease =
          label.equals("lapsed") ? millis(1) : label.equals("lengthened") ? ticks(3) : LONG;
      Request acquire =
          Request.acquire(play.unique(label), play.unique(label + "-owner"), lease.in(play));
      checker.call(client, acquire);
      play.releaseAtEnd(acquire.name(), acquire.owner());
      switch (label) {
        case "lapsed" -> checker.outlive(acquire.name());
        case "released" -> checker.call(client, Request.release(acquire.name(), acquire.owner()));
        case "contested" -> batch.add(Request.renew(acquire.name(), play.unique("stranger"), 1));
        default -> {}
      }
      String owner = label.equals("foreign") ? play.unique("Foreign-Owner") : acquire.owner();
      batch.add(
          Request.renew(
              acquire.name(),
              owner,
              label.equals("shortened") || label.equals("foreign")
                  ? play.tick
                  : Request.LONG_LEASE));
    }
    batch.add(Request.renew(play.unique("unknown"), play.unique("stranger")));

    List<Call> calls = judgeBatch(checker, client, order.stream().map(batch::get).toList());

    Function<String, Request> rival = name -> Request.acquire(name, play.unique("rival"));
    checker.pollUntilLapsed(play.client(1), rival.apply(play.unique("shortened")));
    play.sleepUntil(calls.get(0).received() + Time.nanos(ticks(3.5).plusSlack().in(play)));
    batch.stream()
        .map(Request::name)
        .distinct()
        .forEach(name -> checker.call(play.client(1), rival.apply(name)));
    checker.conclude();
  }

  /**
   * Sends a batch that is larger than the engine's, if the store is quick enough to take that many
   * names.
   */
  private static void largeBatch(ScenarioRun play) {
    List<Request> batch = new ArrayList<>();
    int size = play.run.callsWithin(400, 20, 1100);
    for (int i = 0; i < size; i++) {
      Request renewal = Request.renew(play.unique("job" + i), play.unique("owner" + i));
      batch.add(renewal);
      if (isHeld(i)) {
        play.answered(play.send(play.client(0), Request.acquire(renewal.name(), renewal.owner())));
      }
    }
    List<Call> calls = renewAll(play, play.client(0), batch);
    for (int i = 0; i < size; i++) {
      Call call = calls.get(i);
      if (call.threw() || call.yes() != isHeld(i)) {
        play.answered(play.record(call, "number " + (i + 1) + " in a batch of " + size));
        throw play.broken(
            isHeld(i)
                ? "true, because that owner holds the name"
                : "false, because nobody has held this name",
            call);
      }
    }
  }

  private static boolean isHeld(int index) {
    return index % 7 == 0 || index % 11 == 3;
  }

  private static void failedBatch(ScenarioRun play) {
    ProxiedClient proxied = ProxiedClient.open(play);
    List<Request> batch = new ArrayList<>();
    for (String label : List.of("a", "b")) {
      play.call(
          proxied.client(), Request.acquire(play.unique(label), play.unique(label + "-owner")));
      batch.add(Request.renew(play.unique(label), play.unique(label + "-owner")));
    }
    proxied.set(Mode.DOWN);
    List<Call> calls = renewAll(play, proxied.client(), batch);
    if (calls.stream()
        .allMatch(call -> call.answer().failure() instanceof StoreUnavailableException)) {
      return;
    }
    calls.forEach(call -> play.record(call, "in one batch"));
    // If a single renewal does not throw either, the fault is for N3 to report.
    if (play.attempt(proxied.client(), batch.get(0)).answer().failure()
        instanceof StoreUnavailableException) {
      throw play.broken(
          "StoreUnavailableException for each, as it gets alone",
          calls.stream().map(Call::outcome).toList().toString());
    }
  }

  private static List<Call> renewAll(ScenarioRun play, StoreClient client, List<Request> batch) {
    List<Renewal> renewals =
        batch.stream()
            .map(
                request ->
                    Renewal.of(request.name(), request.owner(), Duration.ofMillis(request.lease())))
            .toList();
    long sent = Time.now();
    List<Answer> answers =
        play.watched(
            client.label(), "renewAll of " + batch.size(), () -> answers(client, renewals));
    long received = Time.now();
    if (answers.size() != batch.size()) {
      throw play.broken(
          "a future for each of " + batch.size() + " renewals", answers.size() + " futures");
    }
    return IntStream.range(0, batch.size())
        .mapToObj(i -> new Call(client.label(), batch.get(i), sent, received, answers.get(i)))
        .toList();
  }

  private static List<Answer> answers(StoreClient client, List<Renewal> renewals) {
    try {
      return client.store().ability(BatchRenewal.class).orElseThrow().renewAll(renewals).stream()
          .map(
              future ->
                  future
                      .handle(
                          (yes, e) ->
                              e == null
                                  ? Answer.of(yes)
                                  : Answer.threw(
                                      e instanceof CompletionException && e.getCause() != null
                                          ? e.getCause()
                                          : e))
                      .join())
          .toList();
    } catch (LockStoreException e) {
      return Collections.nCopies(
          renewals.size(),
          Answer.threw(e)); // The engine, too, takes this for a failure of every renewal.
    }
  }
}
