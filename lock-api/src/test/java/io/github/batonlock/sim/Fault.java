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
  /** A call reported "busy" although its node heard nothing from the store meanwhile. */
  FALSE_BUSY,
  OUT_OF_ORDER,
  /** Live waiters and a working store got too little work done. */
  STALL,
  /** A call outlasted its bound, a wake-up was lost, or a healthy store was reported as failed. */
  NO_PROGRESS,
  LEFT_OVER,
  CRASH
}
