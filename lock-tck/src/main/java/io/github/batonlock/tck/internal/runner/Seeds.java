package io.github.batonlock.tck.internal.runner;

/** Lets a system property repeat the random choices of an earlier run. */
public final class Seeds {
  static final String PROPERTY = "baton.tck.seed";

  private Seeds() {}

  public static long chosenOr(long fresh) {
    String chosen = System.getProperty(PROPERTY, "");
    return chosen.isBlank() ? fresh : parse(PROPERTY, chosen);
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
