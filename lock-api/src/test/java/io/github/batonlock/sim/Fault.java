package io.github.batonlock.sim;

/** The promises that a run can see broken. */
enum Fault {
  /** More leases on a name are valid than the lowest limit among them. */
  TOO_MANY_VALID_LEASES,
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
  /** A group reached its caller with a lease that was lost already. */
  PARTIAL_GROUP,
  TWO_TASKS_AT_ONCE,
  /** A node went on as leader after a loss, the end of its task, or a close. */
  LEADS_ON,
  OUT_OF_ORDER,
  /** Live waiters and a working store got too little work done. */
  STALL,
  /** A call outlasted its bound, a wake-up was lost, or a healthy store was reported as failed. */
  NO_PROGRESS,
  LEFT_OVER,
  CRASH
}
