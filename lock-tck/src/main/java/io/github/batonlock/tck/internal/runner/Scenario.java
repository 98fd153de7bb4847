package io.github.batonlock.tck.internal.runner;

/** One way to put a rule to the test. It may be played more than once, each time on new names. */
@FunctionalInterface
public interface Scenario {
  void play(ScenarioRun play);
}
