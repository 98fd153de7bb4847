package io.github.batonlock.tck;

import static io.github.batonlock.tck.Span.LONG;
import static io.github.batonlock.tck.Span.SHORT;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The rules for inspection and for renewing many at once. */
final class AbilityRules {
  private AbilityRules() {}

  static void inspection(Run run) {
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
              .step(Request.Op.INSPECT, "nobody", SHORT, Referee::pollUntilLapsed));
    }
    scripts.add(
        new Script()
            .acquire("alice")
            .pause(Span.ticks(2).plusSlack())
            .inspect()
            .renew("alice", Span.millis(Duration.ofDays(365).toMillis()))
            .inspect()
            .renew("alice", Span.millis(20_500))
            .inspect()
            .release("alice"));
    scripts.add(
        new Script().acquire("alice", Span.ticks(3)).by(1).inspect().probe("bob").takeOver("bob"));
    Script.check(run, scripts);
  }

  static void batchRenewal(Run run) {
    run.require(BatchRenewal.class, "the store has no BatchRenewal");
    long seed = run.random.nextLong();
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.add(trial -> mixedBatch(trial, new Random(seed)));
    scenarios.add(AbilityRules::largeBatch);
    scenarios.add(trial -> renewAll(trial, trial.client(0), List.of()));
    if (Link.isPossible(run)) {
      scenarios.add(AbilityRules::failedBatch);
    }
    run.play(scenarios);
  }

  private static void mixedBatch(Trial trial, Random random) {
    Referee referee = new Referee(trial);
    Client client = trial.client(0);
    List<Request> batch = new ArrayList<>();
    for (String label :
        List.of("lapsed", "released", "foreign", "shared", "shortened", "kept", "lengthened")) {
      Span lease =
          label.equals("lapsed")
              ? Span.millis(1)
              : label.equals("lengthened") ? Span.ticks(3) : LONG;
      Request acquire =
          Request.acquire(trial.own(label), trial.own(label + "-owner"), lease.in(trial));
      referee.call(client, acquire);
      trial.releaseAtEnd(acquire.name(), acquire.owner());
      switch (label) {
        case "lapsed" -> referee.outlive(acquire.name());
        case "released" -> referee.call(client, Request.release(acquire.name(), acquire.owner()));
        case "shared" -> batch.add(Request.renew(acquire.name(), trial.own("stranger"), 1));
        default -> {}
      }
      String owner = label.equals("foreign") ? trial.own("Foreign-Owner") : acquire.owner();
      batch.add(
          Request.renew(
              acquire.name(),
              owner,
              label.equals("shortened") || label.equals("foreign") ? trial.tick : Trial.LONG));
    }
    batch.add(Request.renew(trial.own("unknown"), trial.own("stranger"), Trial.LONG));
    Collections.shuffle(batch, random);
    List<Call> calls = renewAll(trial, client, batch);
    calls.forEach(call -> trial.record(call, "in one batch"));
    calls.forEach(call -> referee.judge(trial.answered(call)));

    Function<String, Request> rival = name -> Request.acquire(name, trial.own("rival"), Trial.LONG);
    referee.pollUntilLapsed(trial.client(1), rival.apply(trial.own("shortened")));
    trial.sleepUntil(calls.get(0).received() + Time.nanos(Span.ticks(3.5).plusSlack().in(trial)));
    batch.stream()
        .map(Request::name)
        .distinct()
        .forEach(name -> referee.call(trial.client(1), rival.apply(name)));
    referee.conclude();
  }

  /** Larger than the engine's batches, if the store is quick enough to take that many names. */
  private static void largeBatch(Trial trial) {
    List<Request> batch = new ArrayList<>();
    int size = trial.run.affordable(400, 20, 1100);
    for (int i = 0; i < size; i++) {
      Request renewal = Request.renew(trial.own("job" + i), trial.own("owner" + i), Trial.LONG);
      batch.add(renewal);
      if (isHeld(i)) {
        trial.answered(
            trial.send(
                trial.client(0), Request.acquire(renewal.name(), renewal.owner(), Trial.LONG)));
      }
    }
    List<Call> calls = renewAll(trial, trial.client(0), batch);
    for (int i = 0; i < size; i++) {
      Call call = calls.get(i);
      if (call.threw() || call.yes() != isHeld(i)) {
        trial.answered(trial.record(call, "number " + (i + 1) + " in a batch of " + size));
        throw trial.broken(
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

  private static void failedBatch(Trial trial) {
    Link link = Link.open(trial);
    List<Request> batch = new ArrayList<>();
    for (String label : List.of("a", "b")) {
      trial.call(
          link.client(),
          Request.acquire(trial.own(label), trial.own(label + "-owner"), Trial.LONG));
      batch.add(Request.renew(trial.own(label), trial.own(label + "-owner"), Trial.LONG));
    }
    link.set(Proxy.Mode.DOWN);
    List<Call> calls = renewAll(trial, link.client(), batch);
    if (calls.stream().allMatch(call -> call.answer().failure() instanceof LockStoreException)) {
      return;
    }
    calls.forEach(call -> trial.record(call, "in one batch"));
    // Whether it is right for a single renewal not to throw is for N3 to judge.
    if (trial.attempt(link.client(), batch.get(0)).answer().failure()
        instanceof LockStoreException) {
      throw trial.broken(
          "LockStoreException for each, as it gets alone",
          calls.stream().map(Call::outcome).toList().toString());
    }
  }

  private static List<Call> renewAll(Trial trial, Client client, List<Request> batch) {
    List<Renewal> renewals =
        batch.stream()
            .map(
                request ->
                    Renewal.of(request.name(), request.owner(), Duration.ofMillis(request.lease())))
            .toList();
    long sent = Time.now();
    List<Answer> answers =
        trial.watched(
            client.label(), "renewAll of " + batch.size(), () -> answers(client, renewals));
    long received = Time.now();
    if (answers.size() != batch.size()) {
      throw trial.broken(
          "a future for each of " + batch.size() + " renewals", answers.size() + " futures");
    }
    return IntStream.range(0, batch.size())
        .mapToObj(i -> new Call(client.label(), batch.get(i), sent, received, answers.get(i)))
        .toList();
  }

  private static List<Answer> answers(Client client, List<Renewal> renewals) {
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
      return Collections.nCopies(renewals.size(), Answer.threw(e)); // The engine takes it so too.
    }
  }
}
