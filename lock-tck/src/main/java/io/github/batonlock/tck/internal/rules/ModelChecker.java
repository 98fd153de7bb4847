package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.LockModel;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Makes calls one after another, and checks each answer against the {@link LockModel} of its name.
 */
final class ModelChecker {
  final ScenarioRun play;

  private final Map<String, LockModel> models = new HashMap<>();

  /** The names whose current lease is meant to run out. */
  private final Set<String> lapsing = new HashSet<>();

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
    String name = call.request().name();
    LockModel before = model(name);
    String expected = before.violation(call);
    if (expected != null) {
      throw play.broken(expected, call);
    }
    boolean own = call.request().owner().equals(before.holder());
    boolean seenHeld =
        switch (call.request().op()) {
          case ACQUIRE -> !call.yes();
          case RENEW, RELEASE -> own && call.yes();
          case INSPECT -> call.yes();
        };
    late |=
        before.holder() != null
            && call.received() >= before.earliest()
            && !seenHeld
            && !lapsing.contains(name);
    if (call.yes() && call.request().op() != Request.Op.INSPECT) {
      lapsing.remove(name);
    }
    models.put(name, before.after(call));
    return call;
  }

  /** Waits, without a call, until the lease is surely over. It does not wait for a long lease. */
  void outlive(String name) {
    if (letLapse(name)) {
      play.sleepUntil(model(name).latest() + 1);
    }
  }

  /**
   * Repeats the request until the answer shows that the lease is over. It fails if that comes later
   * than the model allows.
   */
  void pollUntilLapsed(StoreClient client, Request request) {
    boolean lapses = letLapse(request.name());
    boolean whileHeld = request.op() == Request.Op.INSPECT;
    while (call(client, request).yes() == whileHeld && lapses) {
      play.sleep(play.tick / 4);
    }
  }

  /** Repeats a rival's acquire ever closer to the earliest end of a short lease. */
  void probe(StoreClient client, Request acquire) {
    long end = model(acquire.name()).earliest();
    boolean lapses = letLapse(acquire.name());
    while (!call(client, acquire).yes() && lapses && end - Time.now() > Time.nanos(4)) {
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

  /** Notes that the lease is meant to run out. Returns whether it is short enough to wait for. */
  private boolean letLapse(String name) {
    LockModel model = model(name);
    lapsing.add(name);
    return model.holder() != null && model.earliest() < Time.in(Request.LONG_LEASE / 4);
  }
}
