package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Fault;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Trap;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A call that has been started through a proxy, which injects a fault at one of its messages. The
 * static methods make scenarios that start such a call and then hand it to a check.
 */
record TrappedCall(
    ProxiedClient proxied,
    ModelChecker checker,
    Request request,
    Trap trap,
    CompletableFuture<Call> call) {
  private static final int MOST_MESSAGES = 24;

  /** Prepares a name, and returns the request that will meet the fault. */
  interface Operation {
    Request prepare(ModelChecker checker, StoreClient client, String name);
  }

  /** A scenario for each fault at each message of the operation. */
  static List<Scenario> atEveryMessage(
      RuleRun run, Operation operation, Consumer<TrappedCall> check, Fault... faults) {
    int messages = messagesIn(run, operation);
    List<Scenario> scenarios = new ArrayList<>();
    // If there are too many messages, take the last ones. A store that connects for each call
    // starts with a handshake, which matters least.
    for (int message = Math.max(1, messages - MOST_MESSAGES + 1); message <= messages; message++) {
      for (Fault fault : faults) {
        scenarios.add(atMessage(message, operation, fault, check));
      }
    }
    return scenarios;
  }

  static Scenario atLastMessage(
      RuleRun run, Operation operation, Fault fault, Consumer<TrappedCall> check) {
    return atMessage(messagesIn(run, operation), operation, fault, check);
  }

  ScenarioRun play() {
    return proxied.play();
  }

  /** Sends the requests past the proxy while it stalls, and then ends the stall. */
  List<Call> meanwhile(Request... requests) {
    ScenarioRun play = play();
    CompletableFuture<List<Call>> calls =
        play.run.start(
            () -> Stream.of(requests).map(each -> play.attempt(play.client(0), each)).toList());
    // Do not insist on answers yet. A store may block others while the stalled transaction is open,
    // which also makes the operation one step.
    play.await(4 * play.tick, calls::isDone);
    play.note("network", "goes on");
    trap.resume();
    return RuleRun.result(calls);
  }

  /** Waits for the call to end, and disarms the trap. */
  Call finish() {
    Call ended = play().watched(proxied.client().label(), request, call::join);
    proxied.settle();
    trap.resume();
    return ended;
  }

  private static int messagesIn(RuleRun run, Operation operation) {
    AtomicInteger messages = new AtomicInteger();
    run.play(
        play -> {
          ProxiedClient proxied = ProxiedClient.open(play);
          Request request =
              operation.prepare(new ModelChecker(play), proxied.client(), play.unique("job"));
          proxied.settle();
          int before = proxied.proxy().messages();
          play.call(proxied.client(), request);
          proxied.settle();
          messages.set(proxied.proxy().messages() - before);
        });
    return messages.get();
  }

  private static Scenario atMessage(
      int message, Operation operation, Fault fault, Consumer<TrappedCall> check) {
    return play -> {
      ProxiedClient proxied = ProxiedClient.open(play);
      ModelChecker checker = new ModelChecker(play);
      Request request = operation.prepare(checker, proxied.client(), play.unique("job"));
      proxied.settle();
      Trap trap = proxied.proxy().trap(fault, message);
      CompletableFuture<Call> call = play.start(proxied.client(), request);
      play.watched(
          proxied.client().label(),
          request,
          () -> play.await(Long.MAX_VALUE, () -> trap.hasSprung() || call.isDone()));
      if (!trap.hasSprung()) {
        proxied.settle();
      }
      check.accept(new TrappedCall(proxied, checker, request, trap, call));
    };
  }
}
