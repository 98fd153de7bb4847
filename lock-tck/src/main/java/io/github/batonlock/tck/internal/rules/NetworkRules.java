package io.github.batonlock.tck.internal.rules;

import static io.github.batonlock.tck.internal.rules.TrappedCall.atEveryMessage;

import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Fault;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Mode;
import io.github.batonlock.tck.internal.rules.TrappedCall.Operation;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** The N rules. */
final class NetworkRules {

  /** Time for a server to notice a broken connection and roll back, in milliseconds. */
  private static final long ROLLBACK = 500;

  private static final String OUTAGE =
      "StoreUnavailableException, because the store cannot be reached. Any other outcome misleads or ends a wait";

  static final Operation ACQUIRE = (checker, client, name) -> Request.acquire(name, alice(name));
  static final Operation READ =
      (checker, client, name) -> Request.acquire(name, alice(name)).withLimit(Request.NO_LIMIT);
  private static final Operation RENEW = held(ACQUIRE, Request::renew);
  private static final Operation RELEASE = held(ACQUIRE, Request::release);
  private static final Operation INSPECT = held(ACQUIRE, (name, alice) -> Request.inspect(name));
  private static final Operation REFUSED =
      held(ACQUIRE, (name, alice) -> Request.acquire(name, name + "/bob"));

  private NetworkRules() {}

  static void acquireIsOneStep(RuleRun run) {
    ProxiedClient.require(run);
    Operation first =
        (checker, client, name) -> Request.acquire(name, alice(name), 2 * checker.play.tick);
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.addAll(
        atEveryMessage(run, first, NetworkRules::nothingStays, Fault.FAIL, Fault.TEAR));
    scenarios.addAll(atEveryMessage(run, repeated(first), NetworkRules::nothingStays, Fault.FAIL));
    run.playInSmallGroups(scenarios);
  }

  static void releaseAndRenewAreOneStep(RuleRun run) {
    ProxiedClient.require(run);
    Operation shorten = held(ACQUIRE, (name, alice) -> Request.renew(name, alice, 1));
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
    operations.add(repeated(ACQUIRE));
    operations.add(repeated(REFUSED)); // A store might remember its first answer.
    if (run.client(0).can(Inspection.class)) {
      operations.add(INSPECT);
    }
    if (run.client(0).shares()) {
      operations.add(READ);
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
                            Request.acquire(play.unique("job"), play.unique("alice")))));
    scenarios.addAll(atEveryMessage(run, ACQUIRE, NetworkRules::throwsOnlyAnOutage, Fault.FAIL));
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
      scenarios.add(play -> intoSilence(play, INSPECT, false));
    }
    if (run.client(0).shares()) {
      scenarios.add(play -> intoSilence(play, READ, false));
    }
    scenarios.add(play -> intoSilence(play, ACQUIRE, true));
    scenarios.add(
        play -> {
          // If opening takes longer than this, it has already met the silence.
          long soon = Time.in(500);
          openedDuring(play, Mode.SILENT)
              .filter(client -> Time.now() < soon)
              .ifPresent(
                  client ->
                      play.attempt(
                          client, Request.acquire(play.unique("job"), play.unique("alice"), 1000)));
        });
    run.playInSmallGroups(scenarios);
  }

  static void recovers(RuleRun run) {
    ProxiedClient.require(run);
    Consumer<TrappedCall> worksAgain =
        trapped -> {
          trapped.finish();
          worksAgain(trapped.proxied());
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
          TrappedCall.atLastMessage(run, operation, Fault.STALL, NetworkRules::answersTruly));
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

  private static void tokensInOrder(TrappedCall trapped) {
    ScenarioRun play = trapped.play();
    String name = trapped.request().name();
    String bob = play.unique("bob");
    List<Call> history =
        new ArrayList<>(
            trapped.meanwhile(
                Request.release(name, alice(name)),
                Request.acquire(name, bob),
                Request.release(name, bob)));
    history.add(trapped.finish());
    trapped.checker().judgeOverlapping(history);
  }

  static void nothingStays(TrappedCall trapped) {
    ScenarioRun play = trapped.play();
    trapped.proxied().set(Mode.DOWN);
    play.sleep(play.tick / 3);
    String name = trapped.request().name();
    play.releaseAtEnd(name, trapped.request().owner());
    Request rival = Request.acquire(name, play.unique("bob"));
    Call poll = play.call(play.client(0), rival);
    // The store may have run the request late, but not after this first poll found the name held.
    long lease = trapped.request().lease();
    long latest = poll.received() + Time.nanos(lease + play.provider.slack + ROLLBACK);
    Call last = poll.yes() ? poll : play.pollUntil(latest, () -> play.call(play.client(0), rival));
    if (!last.yes()) {
      throw play.broken(
              "granted, because the only lease asked for was "
                  + ReportText.ms(lease)
                  + " and is long over",
              last)
          .suspecting(Rule.P3, Rule.S6);
    }
  }

  /**
   * Lets Bob in while Alice's request is stalled, and checks that the request leaves his lock
   * alone. Alice's lock is released by another client, which has the effect of a lapse without the
   * wait.
   */
  private static Consumer<TrappedCall> nextHolderFor(ScriptTime lease) {
    return trapped -> {
      ScenarioRun play = trapped.play();
      String name = trapped.request().name();
      StoreClient direct = play.client(0);
      Request next = Request.acquire(name, play.unique("bob"), lease.in(play));
      Call grant = trapped.meanwhile(Request.release(name, trapped.request().owner()), next).get(1);
      trapped.finish();
      if (grant.yes()) {
        ModelChecker checker = new ModelChecker(play);
        checker.judge(grant);
        Request rival = Request.acquire(name, play.unique("carol"));
        if (!lease.equals(ScriptTime.LONG)) {
          checker.pollUntilLapsed(direct, rival);
          return;
        }
        play.sleep(
            play.tick + (trapped.request().op() == Request.Op.RENEW ? play.provider.slack : 0));
        checker.call(direct, rival);
        checker.call(direct, Request.release(name, next.owner()));
      }
    };
  }

  /** A call that loses the store halfway may have its answer already. N6 judges that answer. */
  private static void throwsOnlyAnOutage(TrappedCall trapped) {
    ScenarioRun play = trapped.play();
    if (endsInTime(play, trapped.call())) {
      Call call = trapped.call().join();
      if (call.threw() && !(call.answer().failure() instanceof StoreUnavailableException)) {
        throw play.broken(OUTAGE, call);
      }
    }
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
      if (!endsInTime(play, pending)) {
        return;
      }
      Call call = pending.join();
      if (!(call.answer().failure() instanceof StoreUnavailableException)) {
        throw !call.threw() && reachesTheStore(play, client)
            ? ProxiedClient.bypassed()
            : play.broken(OUTAGE, call);
      }
    }
  }

  /** Whether a new lock reaches the store although the proxy lets nothing through. */
  private static boolean reachesTheStore(ScenarioRun play, StoreClient client) {
    String name = play.unique("another job");
    return play.send(client, Request.acquire(name, play.unique("carol"))).yes()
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
      Request acquire = Request.acquire(name, alice(name));
      Call call = play.send(proxied.client(), acquire);
      for (Request next :
          List.of(Request.renew(name, alice(name)), Request.release(name, alice(name)))) {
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

  private static void answersTruly(TrappedCall trapped) {
    ScenarioRun play = trapped.play();
    ModelChecker checker = trapped.checker();
    endsInTime(play, trapped.call());
    trapped.trap().resume();
    Call call = trapped.finish();
    String name = trapped.request().name();
    if (!call.threw()) {
      checker.judge(call);
      // Check that the answer matches the store. Even if the request ran twice, one release must
      // free the name.
      if (trapped.request().op() != Request.Op.RELEASE) {
        checker.call(play.client(0), Request.release(name, alice(name)));
      }
      checker.call(play.client(0), Request.acquire(name, play.unique("bob")));
    }
    String other = play.unique("other");
    checker.call(play.client(0), Request.acquire(other, play.unique("carol")));
    Call later =
        play.attempt(
            trapped.proxied().client(),
            trapped.request().op() == Request.Op.ACQUIRE
                ? Request.acquire(other, play.unique("dave"))
                : Request.release(other, play.unique("dave")));
    if (!later.threw()) {
      checker.judge(later);
    }
  }

  /** A request made from the name and Alice's id, once that acquire has made her a holder. */
  static Operation held(Operation acquire, BiFunction<String, String, Request> request) {
    return (checker, client, name) -> {
      checker.call(client, acquire.prepare(checker, client, name));
      return request.apply(name, alice(name));
    };
  }

  /** The operation's request, once it has been sent and answered already. */
  private static Operation repeated(Operation operation) {
    return (checker, client, name) ->
        checker.call(client, operation.prepare(checker, client, name)).request();
  }

  /** Waits for the call timeout and a second more. A call that takes longer is for N4 to judge. */
  private static boolean endsInTime(ScenarioRun play, CompletableFuture<Call> call) {
    return play.await(play.provider.timeout + 1000, call::isDone);
  }

  static String alice(String name) {
    return owner(name, "alice");
  }

  static String owner(String name, String label) {
    return name.replace(' ', '-') + "/" + label;
  }
}
