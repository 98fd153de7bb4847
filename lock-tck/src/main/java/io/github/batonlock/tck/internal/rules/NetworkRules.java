package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Linearizability;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Fault;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Mode;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Trap;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/** The N rules. */
final class NetworkRules {
  private static final int MOST_MESSAGES = 24;

  /** Time for a server to notice a broken connection and roll back, in milliseconds. */
  private static final long ROLLBACK = 500;

  /**
   * Brings a name into the state that it needs, and returns the request that will meet the fault.
   */
  private interface Operation {
    Request prepare(ModelChecker checker, StoreClient client, String name);
  }

  /** What to check once the request has been started and the trap is set. */
  private interface AfterFault {
    void check(ProxiedClient proxied, ModelChecker checker, TrappedCall trapped);
  }

  private record TrappedCall(Request request, Trap trap, CompletableFuture<Call> call) {}

  private static final Operation ACQUIRE =
      (checker, client, name) -> Request.acquire(name, alice(name), ScenarioRun.LONG_LEASE);
  private static final Operation REPEAT =
      held(name -> Request.acquire(name, alice(name), ScenarioRun.LONG_LEASE));
  private static final Operation REFUSED =
      held(name -> Request.acquire(name, name + "/bob", ScenarioRun.LONG_LEASE));
  private static final Operation RENEW =
      held(name -> Request.renew(name, alice(name), ScenarioRun.LONG_LEASE));
  private static final Operation RELEASE = held(name -> Request.release(name, alice(name)));

  private NetworkRules() {}

  static void acquireIsOneStep(RuleRun run) {
    ProxiedClient.require(run);
    Operation first =
        (checker, client, name) -> Request.acquire(name, alice(name), 2 * checker.play.tick);
    Operation again =
        (checker, client, name) -> {
          Request acquire = first.prepare(checker, client, name);
          checker.call(client, acquire);
          return acquire;
        };
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.addAll(
        atEveryMessage(run, first, NetworkRules::nothingStays, Fault.FAIL, Fault.TEAR));
    scenarios.addAll(atEveryMessage(run, again, NetworkRules::nothingStays, Fault.FAIL));
    run.playInSmallGroups(scenarios);
  }

  static void releaseAndRenewAreOneStep(RuleRun run) {
    ProxiedClient.require(run);
    Operation shorten = held(name -> Request.renew(name, alice(name), 1));
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.addAll(atEveryMessage(run, RELEASE, nextHolderFor(ScriptTime.LONG), Fault.STALL));
    scenarios.addAll(atEveryMessage(run, shorten, nextHolderFor(ScriptTime.LONG), Fault.STALL));
    scenarios.addAll(atEveryMessage(run, RENEW, nextHolderFor(ScriptTime.ticks(4)), Fault.STALL));
    run.playInSmallGroups(scenarios);
  }

  static void unreachableThrows(RuleRun run) {
    ProxiedClient.require(run);
    List<Operation> operations = new ArrayList<>(List.of(ACQUIRE, RENEW, RELEASE));
    List<Scenario> scenarios = new ArrayList<>();
    operations.forEach(operation -> scenarios.add(play -> mustThrow(play, operation, Mode.SILENT)));
    operations.add(REPEAT);
    operations.add(
        (checker, client, name) -> {
          Request refused = REFUSED.prepare(checker, client, name);
          checker.call(client, refused); // A store might remember this answer.
          return refused;
        });
    if (run.client(0).can(Inspection.class)) {
      operations.add(held(Request::inspect));
    }
    operations.forEach(operation -> scenarios.add(play -> mustThrow(play, operation, Mode.DOWN)));
    scenarios.add(
        play ->
            openedDuring(play, Mode.DOWN)
                .ifPresent(
                    client ->
                        mustThrow(
                            play,
                            client,
                            Request.acquire(
                                play.unique("job"),
                                play.unique("alice"),
                                ScenarioRun.LONG_LEASE))));
    run.playInSmallGroups(scenarios);
  }

  /** Only makes the calls. The hang detector fails the rule if one of them does not return. */
  static void silenceEnds(RuleRun run) {
    ProxiedClient.require(run);
    List<Scenario> scenarios = new ArrayList<>();
    for (Operation operation : List.of(ACQUIRE, RENEW, RELEASE)) {
      scenarios.add(play -> intoSilence(play, operation, false));
    }
    if (run.client(0).can(Inspection.class)) {
      scenarios.add(play -> intoSilence(play, held(Request::inspect), false));
    }
    scenarios.add(play -> intoSilence(play, ACQUIRE, true));
    scenarios.add(
        play -> {
          long soon = Time.in(500);
          openedDuring(play, Mode.SILENT)
              .filter(
                  client ->
                      Time.now() < soon) // If it took longer, opening already met the silence.
              .ifPresent(
                  client ->
                      play.attempt(
                          client, Request.acquire(play.unique("job"), play.unique("alice"), 1000)));
        });
    run.playInSmallGroups(scenarios);
  }

  static void recovers(RuleRun run) {
    ProxiedClient.require(run);
    AfterFault worksAgain =
        (proxied, checker, trapped) -> {
          finish(proxied, trapped);
          worksAgain(proxied);
        };
    List<Scenario> scenarios = new ArrayList<>(atEveryMessage(run, ACQUIRE, worksAgain, Fault.CUT));
    scenarios.add(
        play -> {
          ProxiedClient proxied = ProxiedClient.open(play);
          // More cuts than a pool has connections, in case each cut makes it lose one for good.
          long end = Time.in(1000);
          for (int cut = 0; cut < 20 && Time.now() < end; cut++) {
            proxied.cut();
            worksAgain(proxied);
          }
        });
    scenarios.add(
        play -> {
          ProxiedClient proxied = ProxiedClient.open(play);
          proxied.set(Mode.DOWN);
          CompletableFuture<Call> call =
              play.start(
                  proxied.client(),
                  Request.acquire(play.unique("job"), play.unique("alice"), 1000));
          play.sleep(2 * play.tick);
          proxied.set(Mode.OPEN);
          play.watched(proxied.client().label(), "that call", call::join);
          worksAgain(proxied);
        });
    run.playInSmallGroups(scenarios);
  }

  static void lostReply(RuleRun run) {
    ProxiedClient.require(run);
    List<Scenario> scenarios = new ArrayList<>();
    for (Operation operation : List.of(ACQUIRE, RENEW, RELEASE)) {
      scenarios.addAll(atEveryMessage(run, operation, NetworkRules::answersTruly, Fault.CUT));
    }
    // A reply can also come after the timeout, and be mistaken for the reply to the next request.
    for (Operation operation : List.of(ACQUIRE, RELEASE)) {
      scenarios.add(
          withFault(
              operation, Fault.STALL, messagesIn(run, operation), NetworkRules::answersTruly));
    }
    run.playInSmallGroups(scenarios);
  }

  /**
   * Part of S7. If a store draws the token in a step of its own, the next holder can draw one in
   * between.
   */
  static void tokenIsPartOfTheGrant(RuleRun run) {
    if (ProxiedClient.isPossible(run)) {
      run.playInSmallGroups(atEveryMessage(run, ACQUIRE, NetworkRules::tokensInOrder, Fault.STALL));
    }
  }

  private static void tokensInOrder(
      ProxiedClient proxied, ModelChecker checker, TrappedCall trapped) {
    ScenarioRun play = proxied.play();
    String name = trapped.request.name();
    String bob = play.unique("bob");
    List<Call> history =
        new ArrayList<>(
            meanwhile(
                proxied,
                trapped,
                Request.release(name, alice(name)),
                Request.acquire(name, bob, ScenarioRun.LONG_LEASE),
                Request.release(name, bob)));
    history.add(finish(proxied, trapped));
    if (history.stream().noneMatch(Call::threw)
        && !Linearizability.holds(history, play.provider.slack)) {
      throw play.broken(
          "tokens that rise in the order of the grants",
          "no order of these calls explains their answers and tokens");
    }
  }

  /** Sends the requests past the proxy while it stalls, and then ends the stall. */
  private static List<Call> meanwhile(
      ProxiedClient proxied, TrappedCall trapped, Request... requests) {
    ScenarioRun play = proxied.play();
    CompletableFuture<List<Call>> calls =
        play.run.start(
            () ->
                Stream.of(requests).map(request -> play.attempt(play.client(0), request)).toList());
    // Do not insist on answers yet. A store may block others while the stalled transaction is open,
    // which also makes the operation one step.
    play.await(4 * play.tick, calls::isDone);
    play.note("network", "goes on");
    trapped.trap.resume();
    return RuleRun.result(calls);
  }

  private static void nothingStays(
      ProxiedClient proxied, ModelChecker checker, TrappedCall trapped) {
    ScenarioRun play = proxied.play();
    proxied.set(Mode.DOWN);
    play.sleep(play.tick / 3);
    String name = trapped.request.name();
    play.releaseAtEnd(name, trapped.request.owner());
    Request rival = Request.acquire(name, play.unique("bob"), ScenarioRun.LONG_LEASE);
    Call poll = play.call(play.client(0), rival);
    // The store may have run the request late, but not after this first poll found the name held.
    long lease = trapped.request.lease();
    long latest = poll.received() + Time.nanos(lease + play.provider.slack + ROLLBACK);
    Call last = poll.yes() ? poll : play.pollUntil(latest, () -> play.call(play.client(0), rival));
    if (!last.yes()) {
      throw play.broken(
          "granted, because the only lease asked for was "
              + ReportText.ms(lease)
              + " and is long over",
          last);
    }
  }

  /**
   * Lets Bob in while Alice's request is stalled, and checks that the request leaves his lock
   * alone. Alice's lock is released by another client, which has the effect of a lapse without the
   * wait.
   */
  private static AfterFault nextHolderFor(ScriptTime lease) {
    return (proxied, earlier, trapped) -> {
      ScenarioRun play = proxied.play();
      String name = trapped.request.name();
      StoreClient direct = play.client(0);
      Request next = Request.acquire(name, play.unique("bob"), lease.in(play));
      Call grant =
          meanwhile(proxied, trapped, Request.release(name, trapped.request.owner()), next).get(1);
      finish(proxied, trapped);
      if (grant.yes()) {
        ModelChecker checker = new ModelChecker(play);
        checker.judge(grant);
        Request rival = Request.acquire(name, play.unique("carol"), ScenarioRun.LONG_LEASE);
        if (!lease.equals(ScriptTime.LONG)) {
          checker.pollUntilLapsed(direct, rival);
          return;
        }
        play.sleep(
            play.tick + (trapped.request.op() == Request.Op.RENEW ? play.provider.slack : 0));
        checker.call(direct, rival);
        checker.call(direct, Request.release(name, next.owner()));
      }
    };
  }

  private static void mustThrow(ScenarioRun play, Operation operation, Mode mode) {
    ProxiedClient proxied = ProxiedClient.open(play);
    Request request =
        operation.prepare(new ModelChecker(play), proxied.client(), play.unique("job"));
    proxied.settle();
    proxied.set(mode);
    mustThrow(play, proxied.client(), request);
  }

  /**
   * Repeats the call if it fails quickly, because a store may behave differently after its first
   * failure.
   */
  private static void mustThrow(ScenarioRun play, StoreClient client, Request request) {
    long end = Time.in(500);
    for (int tries = 0; tries < 12 && Time.now() < end; tries++) {
      CompletableFuture<Call> pending = play.start(client, request);
      if (!play.await(play.provider.timeout + 1000, pending::isDone)) {
        return; // For N4 to judge.
      }
      Call call = pending.join();
      if (!(call.answer().failure() instanceof LockStoreException)) {
        throw !call.threw() && reachesTheStore(play, client)
            ? ProxiedClient.bypassed()
            : play.broken("LockStoreException, because the store cannot be reached", call);
      }
    }
  }

  /** Whether a new lock reaches the store although the proxy lets nothing through. */
  private static boolean reachesTheStore(ScenarioRun play, StoreClient client) {
    String name = play.unique("another job");
    return play.send(client, Request.acquire(name, play.unique("carol"), ScenarioRun.LONG_LEASE))
            .yes()
        && play.send(play.client(0), Request.release(name, play.unique("carol"))).yes();
  }

  private static void intoSilence(ScenarioRun play, Operation operation, boolean reconnecting) {
    ProxiedClient proxied = ProxiedClient.open(play);
    Request request =
        operation.prepare(new ModelChecker(play), proxied.client(), play.unique("job"));
    proxied.set(Mode.SILENT);
    if (reconnecting) {
      proxied.cut();
    }
    // Repeat a call that failed at once. It may have met the dead connection and not the silence.
    long end = Time.in(500);
    for (int tries = 0; tries < 3 && Time.now() < end; tries++) {
      play.attempt(proxied.client(), request);
    }
  }

  /**
   * Opens a client while the network is faulty. Returns empty if that throws, as it may for a store
   * that connects when it is opened.
   */
  private static Optional<StoreClient> openedDuring(ScenarioRun play, Mode mode) {
    FaultInjectingProxy proxy = ProxiedClient.proxy(play);
    proxy.set(mode);
    play.note("network", mode == Mode.DOWN ? "is down from the start" : "is silent from the start");
    try {
      return Optional.of(play.open("proxied", proxy.url()));
    } catch (RuntimeException refused) {
      return Optional.empty();
    } finally {
      play.atEnd(proxy::close);
    }
  }

  /**
   * Waits until the client can acquire, renew and release. Calls may fail at first: once for each
   * dead connection in a pool, or while the store backs off.
   */
  private static void worksAgain(ProxiedClient proxied) {
    ScenarioRun play = proxied.play();
    long hangLimit = play.provider.hangLimit();
    long waited = 0;
    while (true) {
      String name =
          play.unique("after " + Time.millis(Time.now()) + "." + proxied.proxy().messages());
      Request acquire = Request.acquire(name, alice(name), ScenarioRun.LONG_LEASE);
      Call call = play.send(proxied.client(), acquire);
      for (Request next :
          List.of(
              Request.renew(name, alice(name), ScenarioRun.LONG_LEASE),
              Request.release(name, alice(name)))) {
        call = call.yes() ? play.send(proxied.client(), next) : call;
      }
      if (call.yes()) {
        play.note(proxied.client().label(), "acquires, renews and releases a new name");
        return;
      }
      waited += 50 + Math.min(play.provider.timeout, Time.millis(call.received() - call.sent()));
      if (waited > hangLimit) {
        throw play.broken(
            "a store that works again within " + ReportText.ms(hangLimit), play.record(call));
      }
      play.sleep(50);
    }
  }

  private static void answersTruly(
      ProxiedClient proxied, ModelChecker checker, TrappedCall trapped) {
    ScenarioRun play = proxied.play();
    play.await(play.provider.timeout + 1000, trapped.call::isDone);
    trapped.trap.resume();
    Call call = finish(proxied, trapped);
    String name = trapped.request.name();
    if (!call.threw()) {
      checker.judge(call);
      // Check that the answer matches the store. Even if the request ran twice, one release must
      // free the name.
      if (trapped.request.op() != Request.Op.RELEASE) {
        checker.call(play.client(0), Request.release(name, alice(name)));
      }
      checker.call(
          play.client(0), Request.acquire(name, play.unique("bob"), ScenarioRun.LONG_LEASE));
    }
    String other = play.unique("other");
    checker.call(
        play.client(0), Request.acquire(other, play.unique("carol"), ScenarioRun.LONG_LEASE));
    Call later =
        play.attempt(
            proxied.client(),
            trapped.request.op() == Request.Op.ACQUIRE
                ? Request.acquire(other, play.unique("dave"), ScenarioRun.LONG_LEASE)
                : Request.release(other, play.unique("dave")));
    if (!later.threw()) {
      checker.judge(later);
    }
  }

  private static Call finish(ProxiedClient proxied, TrappedCall trapped) {
    Call call =
        proxied.play().watched(proxied.client().label(), trapped.request, trapped.call::join);
    proxied.settle();
    trapped.trap.resume();
    return call;
  }

  /** A scenario for each fault at each message of the operation. */
  private static List<Scenario> atEveryMessage(
      RuleRun run, Operation operation, AfterFault afterFault, Fault... faults) {
    int messages = messagesIn(run, operation);
    List<Scenario> scenarios = new ArrayList<>();
    // If there are too many messages, take the last ones. A store that connects for each call
    // starts with a handshake, which matters least.
    for (int message = Math.max(1, messages - MOST_MESSAGES + 1); message <= messages; message++) {
      for (Fault fault : faults) {
        scenarios.add(withFault(operation, fault, message, afterFault));
      }
    }
    return scenarios;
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

  private static Scenario withFault(
      Operation operation, Fault fault, int message, AfterFault afterFault) {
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
      afterFault.check(proxied, checker, new TrappedCall(request, trap, call));
    };
  }

  /** An operation on a name that Alice holds. */
  private static Operation held(Function<String, Request> request) {
    return (checker, client, name) -> {
      checker.call(client, Request.acquire(name, alice(name), ScenarioRun.LONG_LEASE));
      return request.apply(name);
    };
  }

  private static String alice(String name) {
    return name.replace(' ', '-') + "/alice";
  }
}
