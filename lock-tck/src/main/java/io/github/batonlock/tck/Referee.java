package io.github.batonlock.tck;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Makes calls one after another, and holds each answer against the {@link Model} of its name. */
final class Referee {
  final Trial trial;

  private final Map<String, Model> models = new HashMap<>();

  /** The names whose present lease the scenario means to run out. */
  private final Set<String> lapsing = new HashSet<>();

  private boolean late;

  Referee(Trial trial) {
    this.trial = trial;
  }

  Model model(String name) {
    return models.getOrDefault(name, Model.free(trial.subject.slack));
  }

  Call call(Client client, Request request) {
    return judge(trial.call(client, request));
  }

  Call judge(Call call) {
    String name = call.request().name();
    Model before = model(name);
    String expected = before.objection(call);
    if (expected != null) {
      throw trial.broken(expected, call);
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
      trial.sleepUntil(model(name).latest() + 1);
    }
  }

  /** Repeats the request until the answer shows the lease over, or the model says it should. */
  void pollUntilLapsed(Client client, Request request) {
    boolean lapses = letLapse(request.name());
    boolean whileHeld = request.op() == Request.Op.INSPECT;
    while (call(client, request).yes() == whileHeld && lapses) {
      trial.sleep(trial.tick / 4);
    }
  }

  /** Repeats a rival's acquire ever closer to the earliest end of a short lease. */
  void probe(Client client, Request acquire) {
    long end = model(acquire.name()).earliest();
    boolean lapses = letLapse(acquire.name());
    while (!call(client, acquire).yes() && lapses && end - Time.now() > Time.nanos(4)) {
      trial.sleepUntil((Time.now() + end) / 2);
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
          "a lease of " + Text.ms(trial.tick) + " ran out between two calls");
    }
  }

  private boolean letLapse(String name) {
    Model model = model(name);
    lapsing.add(name);
    return model.holder() != null && model.earliest() < Time.in(Trial.LONG / 4);
  }
}
