package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.runner.ScenarioRun;

/**
 * A length of time in a script: some ticks, some fixed milliseconds, and perhaps the expiry slack.
 * A tick grows when the machine turns out to be slow.
 */
record ScriptTime(double ticks, long fixed, boolean withSlack) {
  static final ScriptTime SHORT = ticks(1);
  static final ScriptTime LONG = millis(Request.LONG_LEASE);

  /** Time enough for a lease of one tick to be surely over. */
  static final ScriptTime PAST_SHORT = ticks(1.5).plusSlack();

  static ScriptTime ticks(double ticks) {
    return new ScriptTime(ticks, 0, false);
  }

  static ScriptTime millis(long millis) {
    return new ScriptTime(0, millis, false);
  }

  ScriptTime plusSlack() {
    return new ScriptTime(ticks, fixed, true);
  }

  long in(ScenarioRun play) {
    return Math.round(ticks * play.tick) + fixed + (withSlack ? play.provider.slack : 0);
  }
}
