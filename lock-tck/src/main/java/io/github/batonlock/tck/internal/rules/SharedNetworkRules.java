package io.github.batonlock.tck.internal.rules;

import static io.github.batonlock.tck.internal.model.Request.NO_LIMIT;
import static io.github.batonlock.tck.internal.model.Request.PLAIN;
import static io.github.batonlock.tck.internal.rules.NetworkRules.alice;
import static io.github.batonlock.tck.internal.rules.NetworkRules.held;
import static io.github.batonlock.tck.internal.rules.TrappedCall.atEveryMessage;

import io.github.batonlock.tck.internal.model.Answer;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Fault;
import io.github.batonlock.tck.internal.rules.TrappedCall.Operation;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** H6: the faults of N1, N2 and N6, on a shared name. */
final class SharedNetworkRules {
  private static final int PERMITS = 3;

  private static final Operation BRIEF_READ =
      (checker, client, name) ->
          Request.acquire(name, alice(name), 2 * checker.play.tick).withLimit(NO_LIMIT);
  private static final Operation JOIN =
      (checker, client, name) -> {
        checker.call(client, claim(name, "carol", PERMITS));
        return claim(name, "alice", PERMITS);
      };
  private static final Operation TAKE_THE_LAST_PERMIT =
      (checker, client, name) -> {
        checker.call(client, claim(name, "dave", PERMITS));
        return JOIN.prepare(checker, client, name);
      };

  private record Trial(Operation operation, Consumer<TrappedCall> check, Fault fault) {}

  private SharedNetworkRules() {}

  static void faults(RuleRun run) {
    run.requireSharing();
    ProxiedClient.require(run);
    // The messages of the operations are counted side by side, as that is mostly waiting.
    List<CompletableFuture<List<Scenario>>> scenarios =
        Stream.of(
                new Trial(BRIEF_READ, NetworkRules::nothingStays, Fault.FAIL),
                new Trial(NetworkRules.READ, racedBy(PLAIN), Fault.STALL),
                new Trial(NetworkRules.ACQUIRE, racedBy(NO_LIMIT), Fault.STALL),
                new Trial(TAKE_THE_LAST_PERMIT, racedBy(PERMITS), Fault.STALL),
                new Trial(
                    held(NetworkRules.READ, Request::release), racedBy(NO_LIMIT), Fault.STALL),
                new Trial(JOIN, SharedNetworkRules::permitsAddUp, Fault.CUT),
                new Trial(held(JOIN, Request::renew), SharedNetworkRules::permitsAddUp, Fault.CUT),
                new Trial(
                    held(JOIN, Request::release), SharedNetworkRules::permitsAddUp, Fault.CUT))
            .map(
                each ->
                    run.start(() -> atEveryMessage(run, each.operation, each.check, each.fault)))
            .toList();
    run.playInSmallGroups(RuleRun.results(scenarios).stream().flatMap(List::stream).toList());
  }

  /** Lets Bob claim the name while Alice's request is stalled. A writer then shows who is in. */
  private static Consumer<TrappedCall> racedBy(int limit) {
    return trapped -> {
      ScenarioRun play = trapped.play();
      String name = trapped.request().name();
      Request bob = claim(name, "bob", limit);
      List<Call> history = new ArrayList<>(trapped.meanwhile(bob));
      history.add(trapped.finish());
      history.add(play.attempt(play.client(0), claim(name, "writer", PLAIN)));
      history.add(play.attempt(play.client(0), Request.release(name, bob.owner())));
      trapped.checker().judgeOverlapping(history);
    };
  }

  /** Repeats a call that failed, as the engine does, and then counts the permits that are left. */
  private static void permitsAddUp(TrappedCall trapped) {
    ScenarioRun play = trapped.play();
    ModelChecker checker = trapped.checker();
    StoreClient direct = play.client(0);
    Request request = trapped.request();
    Call call = trapped.finish();
    if (!call.threw()) {
      checker.judge(call);
    } else if (request.op() == Request.Op.RELEASE) {
      // Either of the two may be the one that took effect.
      Call again = play.call(direct, request);
      checker.judge(
          new Call(again.client(), request, call.sent(), again.received(), Answer.of(true)));
    } else {
      checker.call(direct, request);
    }
    String name = request.name();
    for (String newcomer : List.of("bob", "dave", "erin")) {
      checker.call(direct, claim(name, newcomer, PERMITS));
    }
    for (String holder : List.of("alice", "carol")) {
      checker.call(direct, Request.renew(name, NetworkRules.owner(name, holder)));
    }
  }

  private static Request claim(String name, String label, int limit) {
    return Request.acquire(name, NetworkRules.owner(name, label)).withLimit(limit);
  }
}
