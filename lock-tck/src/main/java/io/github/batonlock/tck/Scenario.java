package io.github.batonlock.tck;

/** One way to put a rule to the test. It may be played more than once, each time on new names. */
@FunctionalInterface
interface Scenario {
  void play(Trial trial);
}
