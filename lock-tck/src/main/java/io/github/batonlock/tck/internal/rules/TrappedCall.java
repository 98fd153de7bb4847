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

  /**
   * One of an operation's messages.
   *
   * @param tagged whether only those count that carry the play's names, and those that follow them
   *     on the same connection. Otherwise all do, which is needed if the traffic is encrypted.
   */
  private record Message(int number, boolean tagged) {}

  /** A scenario for each fault at each message of the operation. */
  static List<Scenario> atEveryMessage(
      RuleRun run, Operation operation, Consumer<TrappedCall> check, Fault... faults) {
    Message last = lastMessage(run, operation);
    int messages = last.number;
    List<Scenario> scenarios = new ArrayList<>();
    // If there are too many messages, take the last ones. A store that connects for each call
    // starts with a handshake, which matters least.
    for (int message = Math.max(1, messages - MOST_MESSAGES + 1); message <= messages; message++) {
      for (Fault fault : faults) {
        scenarios.add(atMessage(new Message(message, last.tagged), operation, fault, check));
      }
    }
    return scenarios;
  }

  static Scenario atLastMessage(
      RuleRun run, Operation operation, Fault fault, Consumer<TrappedCall> check) {
    return atMessage(lastMessage(run, operation), operation, fault, check);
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

  private static Message lastMessage(RuleRun run, Operation operation) {
    int tagged = count(run, operation, true);
    return tagged > 0
        ? new Message(tagged, true)
        : new Message(count(run, operation, false), false);
  }

  private static int count(RuleRun run, Operation operation, boolean tagged) {
    AtomicInteger messages = new AtomicInteger();
    run.play(
        atMessage(
            new Message(Integer.MAX_VALUE, tagged),
            operation,
            Fault.CUT,
            never -> {
              never.play().answered(never.call.join());
              messages.set(never.trap.counted());
            }));
    return messages.get();
  }

  private static Scenario atMessage(
      Message message, Operation operation, Fault fault, Consumer<TrappedCall> check) {
    return play -> {
      ProxiedClient proxied = ProxiedClient.open(play);
      if (!message.tagged) {
        proxied.fillPool(); // Or the fault may fall on the login of a new connection.
      }
      ModelChecker checker = new ModelChecker(play);
      Request request = operation.prepare(checker, proxied.client(), play.unique("job"));
      proxied.settle();
      Trap trap = proxied.proxy().trap(fault, message.number, message.tagged ? play.tag : "");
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
