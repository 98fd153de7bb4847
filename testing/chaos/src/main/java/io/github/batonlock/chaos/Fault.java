package io.github.batonlock.chaos;

import java.util.Locale;

/**
 * One step of a plan. {@code target} picks a worker, or for a fault of the store the lock whose
 * master is hit. {@code millis} is how long the fault lasts, or how far the replica lags.
 */
record Fault(Kind kind, int target, int millis, int pauseMillis) {
  enum Kind {
    CUT,
    REFUSE,
    STALL,
    SLOW,
    BLACK_HOLE,
    DEAF_SUBSCRIBER,
    LOSE_REPLIES,
    FREEZE,
    KILL,
    // From here on, faults of the store.
    FLUSH_SCRIPTS,
    FREEZE_REDIS,
    RESTART,
    RESTART_EMPTY,
    RESTART_STALE,
    RESTART_SENTINEL,
    FAILOVER,
    LAGGING_FAILOVER,
    CRASH,
    MOVE_SLOT,
    KILL_CONNECTIONS,
    FREEZE_DATABASE,
    OUTAGE;

    @SuppressWarnings("EnumOrdinal")
    boolean hitsStore() {
      return ordinal() >= FLUSH_SCRIPTS.ordinal();
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  Name name() {
    return Name.inTurn(target);
  }

  void last() throws InterruptedException {
    Thread.sleep(millis);
  }
}
