package io.github.batonlock.tck.internal.runner;

/**
 * One test of a rule. It throws a {@link Finding} if it does not pass. It may be played more than
 * once, each time on new names.
 */
@FunctionalInterface
public interface Scenario {
  void play(ScenarioRun play);
}
