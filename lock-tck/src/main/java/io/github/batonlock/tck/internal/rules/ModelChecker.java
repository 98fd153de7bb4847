package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Hold;
import io.github.batonlock.tck.internal.model.Linearizability;
import io.github.batonlock.tck.internal.model.LockModel;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Suspects;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes calls one after another, and checks each answer against the {@link LockModel} of its name.
 */
final class ModelChecker {
  final ScenarioRun play;

  private final Map<String, LockModel> models = new HashMap<>();

  private final List<Call> history = new ArrayList<>();

  private record Claim(String name, String owner) {}

  /** The holders whose current lease is meant to run out. */
  private final Set<Claim> lapsing = new HashSet<>();

  /** Whether a call came so late that a lease which it was meant to find may have been over. */
  private boolean late;

  ModelChecker(ScenarioRun play) {
    this.play = play;
  }

  LockModel model(String name) {
    return models.getOrDefault(name, LockModel.free(play.provider.slack));
  }

  Call call(StoreClient client, Request request) {
    return judge(play.call(client, request));
  }

  Call judge(Call call) {
    return judge(call, "");
  }

  /**
   * Judges calls on one name that may have run in any order that their times allow. If one of them
   * threw, nobody knows what it did, and nothing is judged.
   */
  void judgeOverlapping(List<Call> calls) {
    if (calls.stream().noneMatch(Call::threw)) {
      for (Call call : Linearizability.bestOrder(calls, model(calls.get(0).request().name()))) {
        judge(call, ", and no order of these calls explains all their answers");
      }
    }
  }

  private Call judge(Call call, String remark) {
    String name = call.request().name();
    LockModel before = model(name);
    String expected = before.violation(call);
    if (expected != null) {
      throw play.broken(expected, call + remark).suspecting(Suspects.of(history, before, call));
    }
    history.add(call);
    for (Hold hold : before.holds()) {
      late |=
          !hold.isSurelyLiveAt(call)
              && !showsHeld(call, hold)
              && !lapsing.contains(new Claim(name, hold.owner()));
    }
    if (call.yes()) {
      lapsing.remove(new Claim(name, call.request().owner()));
    }
    models.put(name, before.after(call));
    return call;
  }

  /** Waits, without a call, until the name's short leases are surely over. */
  void outlive(String name) {
    play.sleepUntil(latestEnd(letLapse(name)) + 1);
  }

  /**
   * Repeats the request until the answer shows that the lease is over. It fails if that comes later
   * than the model allows.
   */
  void pollUntilLapsed(StoreClient client, Request request) {
    long end = latestEnd(letLapse(request.name()));
    boolean yesMeansHeld = request.op() == Request.Op.INSPECT;
    Call call = call(client, request);
    while (call.yes() == yesMeansHeld && call.sent() <= end) {
      play.sleep(play.tick / 4);
      call = call(client, request);
    }
  }

  /** Repeats a rival's acquire ever closer to the earliest end of a short lease. */
  void probe(StoreClient client, Request acquire) {
    long end = letLapse(acquire.name()).stream().mapToLong(Hold::earliest).min().orElse(0);
    while (!call(client, acquire).yes() && end - Time.now() > Time.nanos(4)) {
      play.sleepUntil((Time.now() + end) / 2);
    }
  }

  /** Declares that no call so far needed to find a lease alive. */
  void allowLapses() {
    late = false;
  }

  /**
   * Asks for the scenario to be played again if a lease may have run out before the calls that
   * needed it.
   */
  void conclude() {
    if (late) {
      throw Finding.inconclusive(
          "a lease of " + ReportText.ms(play.tick) + " ran out between two calls");
    }
  }

  private static boolean showsHeld(Call call, Hold hold) {
    return switch (call.request().op()) {
      case ACQUIRE -> !call.yes();
      case RENEW, RELEASE -> call.yes() && call.request().owner().equals(hold.owner());
      case INSPECT -> hold.owner().equals(call.answer().holder());
    };
  }

  /** Returns the leases that are short enough to wait for, and notes that they are meant to end. */
  private List<Hold> letLapse(String name) {
    long soon = Time.in(Request.LONG_LEASE / 4);
    List<Hold> brief = model(name).holds().stream().filter(hold -> hold.earliest() < soon).toList();
    brief.forEach(hold -> lapsing.add(new Claim(name, hold.owner())));
    return brief;
  }

  /** The moment after which all of them are over. If there are none, that is long past. */
  private static long latestEnd(List<Hold> holds) {
    return holds.stream().mapToLong(Hold::latest).max().orElse(0);
  }
}
