package io.github.batonlock.tck.internal.runner;

/** Lets a system property repeat the random choices of an earlier run. */
public final class Seeds {
  static final String PROPERTY = "baton.tck.seed";

  private Seeds() {}

  /** Whether the property is set, so that every rule has the same seed. */
  public static boolean isChosen() {
    return !System.getProperty(PROPERTY, "").isBlank();
  }

  /** The property's seed if it is set, and otherwise the given one. */
  public static long chosenOr(long fresh) {
    return isChosen() ? parse(PROPERTY, System.getProperty(PROPERTY)) : fresh;
  }

  static long parse(String setting, String typed) {
    try {
      return Long.parseLong(typed.strip());
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          setting + " must be the whole number at the end of a failure's report.", e);
    }
  }
}
