package io.github.batonlock.tck;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.spi.Inspection;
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

  /** Sets the stage on a name, and returns the request that is to meet a fault. */
  private interface Operation {
    Request prepare(Referee referee, Client client, String name);
  }

  /** What to check when the request has been started with a trap in its way. */
  private interface Aftermath {
    void check(Link link, Referee referee, Ambush ambush);
  }

  private record Ambush(Request request, Proxy.Trap trap, CompletableFuture<Call> call) {}

  private static final Operation ACQUIRE =
      (referee, client, name) -> Request.acquire(name, alice(name), Trial.LONG);
  private static final Operation REPEAT =
      held(name -> Request.acquire(name, alice(name), Trial.LONG));
  private static final Operation REFUSED =
      held(name -> Request.acquire(name, name + "/bob", Trial.LONG));
  private static final Operation RENEW = held(name -> Request.renew(name, alice(name), Trial.LONG));
  private static final Operation RELEASE = held(name -> Request.release(name, alice(name)));

  private NetworkRules() {}

  static void acquireIsOneStep(Run run) {
    Link.require(run);
    Operation first =
        (referee, client, name) -> Request.acquire(name, alice(name), 2 * referee.trial.tick);
    Operation again =
        (referee, client, name) -> {
          Request acquire = first.prepare(referee, client, name);
          referee.call(client, acquire);
          return acquire;
        };
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.addAll(
        atEveryMessage(run, first, NetworkRules::nothingStays, Proxy.Fault.FAIL, Proxy.Fault.TEAR));
    scenarios.addAll(atEveryMessage(run, again, NetworkRules::nothingStays, Proxy.Fault.FAIL));
    run.playFewAtOnce(scenarios);
  }

  static void releaseAndRenewAreOneStep(Run run) {
    Link.require(run);
    Operation shorten = held(name -> Request.renew(name, alice(name), 1));
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.addAll(atEveryMessage(run, RELEASE, nextHolderFor(Span.LONG), Proxy.Fault.STALL));
    scenarios.addAll(atEveryMessage(run, shorten, nextHolderFor(Span.LONG), Proxy.Fault.STALL));
    scenarios.addAll(atEveryMessage(run, RENEW, nextHolderFor(Span.ticks(4)), Proxy.Fault.STALL));
    run.playFewAtOnce(scenarios);
  }

  static void unreachableThrows(Run run) {
    Link.require(run);
    List<Operation> operations = new ArrayList<>(List.of(ACQUIRE, RENEW, RELEASE));
    List<Scenario> scenarios = new ArrayList<>();
    operations.forEach(
        operation -> scenarios.add(trial -> mustThrow(trial, operation, Proxy.Mode.SILENT)));
    operations.add(REPEAT);
    operations.add(
        (referee, client, name) -> {
          Request refused = REFUSED.prepare(referee, client, name);
          referee.call(client, refused); // A store might remember this answer.
          return refused;
        });
    if (run.client(0).can(Inspection.class)) {
      operations.add(held(Request::inspect));
    }
    operations.forEach(
        operation -> scenarios.add(trial -> mustThrow(trial, operation, Proxy.Mode.DOWN)));
    scenarios.add(
        trial ->
            openedDuring(trial, Proxy.Mode.DOWN)
                .ifPresent(
                    client ->
                        mustThrow(
                            trial,
                            client,
                            Request.acquire(trial.own("job"), trial.own("alice"), Trial.LONG))));
    run.playFewAtOnce(scenarios);
  }

  /** The run's watch fails the rule if a call hangs, so all there is to do is to make the calls. */
  static void silenceEnds(Run run) {
    Link.require(run);
    List<Scenario> scenarios = new ArrayList<>();
    for (Operation operation : List.of(ACQUIRE, RENEW, RELEASE)) {
      scenarios.add(trial -> intoSilence(trial, operation, false));
    }
    if (run.client(0).can(Inspection.class)) {
      scenarios.add(trial -> intoSilence(trial, held(Request::inspect), false));
    }
    scenarios.add(trial -> intoSilence(trial, ACQUIRE, true));
    scenarios.add(
        trial -> {
          long soon = Time.in(500);
          openedDuring(trial, Proxy.Mode.SILENT)
              .filter(client -> Time.now() < soon) // Or it was the opening that met the silence.
              .ifPresent(
                  client ->
                      trial.attempt(
                          client, Request.acquire(trial.own("job"), trial.own("alice"), 1000)));
        });
    run.playFewAtOnce(scenarios);
  }

  static void recovers(Run run) {
    Link.require(run);
    Aftermath worksAgain =
        (link, referee, ambush) -> {
          finish(link, ambush);
          worksAgain(link);
        };
    List<Scenario> scenarios =
        new ArrayList<>(atEveryMessage(run, ACQUIRE, worksAgain, Proxy.Fault.CUT));
    scenarios.add(
        trial -> {
          Link link = Link.open(trial);
          // More than a pool holds, in case each cut costs it a connection for good.
          long end = Time.in(1000);
          for (int cut = 0; cut < 20 && Time.now() < end; cut++) {
            link.cut();
            worksAgain(link);
          }
        });
    scenarios.add(
        trial -> {
          Link link = Link.open(trial);
          link.set(Proxy.Mode.DOWN);
          CompletableFuture<Call> call =
              trial.start(
                  link.client(), Request.acquire(trial.own("job"), trial.own("alice"), 1000));
          trial.sleep(2 * trial.tick);
          link.set(Proxy.Mode.OPEN);
          trial.watched(link.client().label(), "that call", call::join);
          worksAgain(link);
        });
    run.playFewAtOnce(scenarios);
  }

  static void lostReply(Run run) {
    Link.require(run);
    List<Scenario> scenarios = new ArrayList<>();
    for (Operation operation : List.of(ACQUIRE, RENEW, RELEASE)) {
      scenarios.addAll(atEveryMessage(run, operation, NetworkRules::answersTruly, Proxy.Fault.CUT));
    }
    // A reply can also be lost to a timeout, and then still arrive to be taken for the next one.
    for (Operation operation : List.of(ACQUIRE, RELEASE)) {
      scenarios.add(
          ambush(
              operation,
              Proxy.Fault.STALL,
              messagesIn(run, operation),
              NetworkRules::answersTruly));
    }
    run.playFewAtOnce(scenarios);
  }

  /** For S7: a token that is drawn before or after the grant can be overtaken by the next one. */
  static void tokenIsPartOfTheGrant(Run run) {
    if (Link.isPossible(run)) {
      run.playFewAtOnce(
          atEveryMessage(run, ACQUIRE, NetworkRules::tokensInOrder, Proxy.Fault.STALL));
    }
  }

  private static void tokensInOrder(Link link, Referee referee, Ambush ambush) {
    Trial trial = link.trial();
    String name = ambush.request.name();
    String bob = trial.own("bob");
    List<Call> history =
        new ArrayList<>(
            meanwhile(
                link,
                ambush,
                Request.release(name, alice(name)),
                Request.acquire(name, bob, Trial.LONG),
                Request.release(name, bob)));
    history.add(finish(link, ambush));
    if (history.stream().noneMatch(Call::threw)
        && !Linearizability.holds(history, trial.subject.slack)) {
      throw trial.broken(
          "tokens that rise in the order of the grants",
          "no order of these calls explains their answers and tokens");
    }
  }

  /** Sends the requests directly while the proxy stalls, and then lets it go on. */
  private static List<Call> meanwhile(Link link, Ambush ambush, Request... requests) {
    Trial trial = link.trial();
    CompletableFuture<List<Call>> calls =
        trial.run.start(
            () ->
                Stream.of(requests)
                    .map(request -> trial.attempt(trial.client(0), request))
                    .toList());
    // A store may keep others waiting while the stalled transaction is open. That is one step too.
    trial.await(4 * trial.tick, calls::isDone);
    trial.note("network", "goes on");
    ambush.trap.resume();
    return Run.result(calls);
  }

  private static void nothingStays(Link link, Referee referee, Ambush ambush) {
    Trial trial = link.trial();
    link.set(Proxy.Mode.DOWN);
    trial.sleep(trial.tick / 3);
    String name = ambush.request.name();
    trial.releaseAtEnd(name, ambush.request.owner());
    Request rival = Request.acquire(name, trial.own("bob"), Trial.LONG);
    Call poll = trial.call(trial.client(0), rival);
    // The store may have run the request late, but no later than it was first seen to hold.
    long lease = ambush.request.lease();
    long latest = poll.received() + Time.nanos(lease + trial.subject.slack + ROLLBACK);
    Call last =
        poll.yes() ? poll : trial.pollUntil(latest, () -> trial.call(trial.client(0), rival));
    if (!last.yes()) {
      throw trial.broken(
          "granted, because the only lease asked for was " + Text.ms(lease) + " and is long over",
          last);
    }
  }

  /** Alice's lock is released behind her back, which is as good as a lapse and takes no time. */
  private static Aftermath nextHolderFor(Span lease) {
    return (link, earlier, ambush) -> {
      Trial trial = link.trial();
      String name = ambush.request.name();
      Client direct = trial.client(0);
      Request next = Request.acquire(name, trial.own("bob"), lease.in(trial));
      Call grant =
          meanwhile(link, ambush, Request.release(name, ambush.request.owner()), next).get(1);
      finish(link, ambush);
      if (grant.yes()) {
        Referee referee = new Referee(trial);
        referee.judge(grant);
        Request rival = Request.acquire(name, trial.own("carol"), Trial.LONG);
        if (!lease.equals(Span.LONG)) {
          referee.pollUntilLapsed(direct, rival);
          return;
        }
        trial.sleep(
            trial.tick + (ambush.request.op() == Request.Op.RENEW ? trial.subject.slack : 0));
        referee.call(direct, rival);
        referee.call(direct, Request.release(name, next.owner()));
      }
    };
  }

  private static void mustThrow(Trial trial, Operation operation, Proxy.Mode mode) {
    Link link = Link.open(trial);
    Request request = operation.prepare(new Referee(trial), link.client(), trial.own("job"));
    link.settle();
    link.set(mode);
    mustThrow(trial, link.client(), request);
  }

  /** Calls more than once if that is quick: a store may change its ways after the first failure. */
  private static void mustThrow(Trial trial, Client client, Request request) {
    long end = Time.in(500);
    for (int tries = 0; tries < 12 && Time.now() < end; tries++) {
      CompletableFuture<Call> pending = trial.start(client, request);
      if (!trial.await(trial.subject.timeout + 1000, pending::isDone)) {
        return; // For N4 to judge.
      }
      Call call = pending.join();
      if (!(call.answer().failure() instanceof LockStoreException)) {
        throw !call.threw() && reachesTheStore(trial, client)
            ? Link.bypassed()
            : trial.broken("LockStoreException, because the store cannot be reached", call);
      }
    }
  }

  /** Whether a new lock reaches the store although the proxy lets nothing through. */
  private static boolean reachesTheStore(Trial trial, Client proxied) {
    String name = trial.own("another job");
    return trial.send(proxied, Request.acquire(name, trial.own("carol"), Trial.LONG)).yes()
        && trial.send(trial.client(0), Request.release(name, trial.own("carol"))).yes();
  }

  private static void intoSilence(Trial trial, Operation operation, boolean reconnecting) {
    Link link = Link.open(trial);
    Request request = operation.prepare(new Referee(trial), link.client(), trial.own("job"));
    link.set(Proxy.Mode.SILENT);
    if (reconnecting) {
      link.cut();
    }
    // Again if it failed at once, since that may have been the dead connection and not the silence.
    long end = Time.in(500);
    for (int tries = 0; tries < 3 && Time.now() < end; tries++) {
      trial.attempt(link.client(), request);
    }
  }

  /** Empty if the store connects at once and so does not open, which is its right. */
  private static Optional<Client> openedDuring(Trial trial, Proxy.Mode mode) {
    Proxy proxy = Link.proxy(trial);
    proxy.set(mode);
    trial.note(
        "network", mode == Proxy.Mode.DOWN ? "is down from the start" : "is silent from the start");
    try {
      return Optional.of(trial.open("proxied", proxy.url()));
    } catch (RuntimeException refused) {
      return Optional.empty();
    } finally {
      trial.atEnd(proxy::close);
    }
  }

  /**
   * Calls may fail at first, one for each dead connection in a pool, or while a store backs off.
   */
  private static void worksAgain(Link link) {
    Trial trial = link.trial();
    long patience = trial.subject.patience();
    long waited = 0;
    while (true) {
      String name = trial.own("after " + Time.millis(Time.now()) + "." + link.proxy().messages());
      Request acquire = Request.acquire(name, alice(name), Trial.LONG);
      Call call = trial.send(link.client(), acquire);
      for (Request next :
          List.of(
              Request.renew(name, alice(name), Trial.LONG), Request.release(name, alice(name)))) {
        call = call.yes() ? trial.send(link.client(), next) : call;
      }
      if (call.yes()) {
        trial.note(link.client().label(), "acquires, renews and releases a new name");
        return;
      }
      waited += 50 + Math.min(trial.subject.timeout, Time.millis(call.received() - call.sent()));
      if (waited > patience) {
        throw trial.broken(
            "a store that works again within " + Text.ms(patience), trial.record(call));
      }
      trial.sleep(50);
    }
  }

  private static void answersTruly(Link link, Referee referee, Ambush ambush) {
    Trial trial = link.trial();
    trial.await(trial.subject.timeout + 1000, ambush.call::isDone);
    ambush.trap.resume();
    Call call = finish(link, ambush);
    String name = ambush.request.name();
    if (!call.threw()) {
      referee.judge(call);
      // The answer was true, and a request that ran twice needs no second release.
      if (ambush.request.op() != Request.Op.RELEASE) {
        referee.call(trial.client(0), Request.release(name, alice(name)));
      }
      referee.call(trial.client(0), Request.acquire(name, trial.own("bob"), Trial.LONG));
    }
    String other = trial.own("other");
    referee.call(trial.client(0), Request.acquire(other, trial.own("carol"), Trial.LONG));
    Call later =
        trial.attempt(
            link.client(),
            ambush.request.op() == Request.Op.ACQUIRE
                ? Request.acquire(other, trial.own("dave"), Trial.LONG)
                : Request.release(other, trial.own("dave")));
    if (!later.threw()) {
      referee.judge(later);
    }
  }

  private static Call finish(Link link, Ambush ambush) {
    Call call = link.trial().watched(link.client().label(), ambush.request, ambush.call::join);
    link.settle();
    ambush.trap.resume();
    return call;
  }

  /** A scenario for each fault at each message of the operation. */
  private static List<Scenario> atEveryMessage(
      Run run, Operation operation, Aftermath aftermath, Proxy.Fault... faults) {
    int messages = messagesIn(run, operation);
    List<Scenario> scenarios = new ArrayList<>();
    // A store that connects for each call has its handshake first, and what matters last.
    for (int message = Math.max(1, messages - MOST_MESSAGES + 1); message <= messages; message++) {
      for (Proxy.Fault fault : faults) {
        scenarios.add(ambush(operation, fault, message, aftermath));
      }
    }
    return scenarios;
  }

  private static int messagesIn(Run run, Operation operation) {
    AtomicInteger messages = new AtomicInteger();
    run.play(
        trial -> {
          Link link = Link.open(trial);
          Request request = operation.prepare(new Referee(trial), link.client(), trial.own("job"));
          link.settle();
          int before = link.proxy().messages();
          trial.call(link.client(), request);
          link.settle();
          messages.set(link.proxy().messages() - before);
        });
    return messages.get();
  }

  private static Scenario ambush(
      Operation operation, Proxy.Fault fault, int message, Aftermath aftermath) {
    return trial -> {
      Link link = Link.open(trial);
      Referee referee = new Referee(trial);
      Request request = operation.prepare(referee, link.client(), trial.own("job"));
      link.settle();
      Proxy.Trap trap = link.proxy().trap(fault, message);
      CompletableFuture<Call> call = trial.start(link.client(), request);
      trial.watched(
          link.client().label(),
          request,
          () -> trial.await(Long.MAX_VALUE, () -> trap.hasSprung() || call.isDone()));
      if (!trap.hasSprung()) {
        link.settle();
      }
      aftermath.check(link, referee, new Ambush(request, trap, call));
    };
  }

  /** An operation on a name that Alice holds. */
  private static Operation held(Function<String, Request> request) {
    return (referee, client, name) -> {
      referee.call(client, Request.acquire(name, alice(name), Trial.LONG));
      return request.apply(name);
    };
  }

  private static String alice(String name) {
    return name.replace(' ', '-') + "/alice";
  }
}
