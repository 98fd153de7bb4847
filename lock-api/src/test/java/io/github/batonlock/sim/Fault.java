package io.github.batonlock.sim;

/** The promises that a run can see broken. */
enum Fault {
  TWO_VALID_LEASES,
  TOKEN_FELL,
  FALSE_LOSS,
  VALID_AGAIN,
  /** A lease is valid while the store no longer has it. */
  UNPROTECTED,
  MINIMUM_CUT_SHORT,
  MAXIMUM_EXCEEDED,
  /** A listener was called too often, too late or not at all. */
  LISTENER,
  INTERRUPT_AFTER_RELEASE,
  /** A call outlasted its bound, a wake-up was lost, or a healthy store was reported as failed. */
  NO_PROGRESS,
  LEFT_OVER,
  CRASH
}
