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
 * Makes calls one after another, and holds each answer against the {@link LockModel} of its name.
 */
final class ModelChecker {
  final ScenarioRun play;

  private final Map<String, LockModel> models = new HashMap<>();

  /** The names whose present lease the scenario means to run out. */
  private final Set<String> lapsing = new HashSet<>();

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

  /** Leaves the name alone until its lease is surely over, if that is a short one. */
  void outlive(String name) {
    if (letLapse(name)) {
      play.sleepUntil(model(name).latest() + 1);
    }
  }

  /** Repeats the request until the answer shows the lease over, or the model says it should. */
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

  /** No call so far depended on finding a lease alive. */
  void allowLapses() {
    late = false;
  }

  /** Has the trial played again if a lease may have run out before the calls meant to find it. */
  void conclude() {
    if (late) {
      throw Finding.inconclusive(
          "a lease of " + ReportText.ms(play.tick) + " ran out between two calls");
    }
  }

  private boolean letLapse(String name) {
    LockModel model = model(name);
    lapsing.add(name);
    return model.holder() != null && model.earliest() < Time.in(ScenarioRun.LONG_LEASE / 4);
  }
}
