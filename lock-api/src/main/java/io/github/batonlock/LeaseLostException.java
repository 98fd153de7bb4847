package io.github.batonlock;

import org.jspecify.annotations.Nullable;

/** A lease ended before its holder was done, so someone else may have held the lock meanwhile. */
public final class LeaseLostException extends LockException {
  private static final long serialVersionUID = 1L;

  /** Why a lease ended. Later releases may add reasons. */
  public enum Reason {
    /** No renewal succeeded in time. The exception's cause is the last store failure, if any. */
    NOT_RENEWED("it was not renewed in time"),
    /** The store no longer had it: deleted, evicted, force-released, or lost in a failover. */
    GONE("it is gone from the store"),
    /** {@link DistributedLock#holdAtMost} was reached. */
    HOLD_AT_MOST("holdAtMost was reached"),
    /** The holder released it. Only {@link Lease#ensureValid} gives this reason. */
    RELEASED("it was already released");

    private final String words;

    Reason(String words) {
      this.words = words;
    }
  }

  /** The lock's name. */
  private final String name;

  /** Why the lease ended. */
  private final Reason reason;

  LeaseLostException(String name, Reason reason, @Nullable Throwable cause, String hint) {
    super("Lost the lease on '" + name + "': " + reason.words + "." + hint, cause);
    this.name = name;
    this.reason = reason;
  }

  /** The lock's name. */
  public String name() {
    return name;
  }

  /** Why the lease ended. */
  public Reason reason() {
    return reason;
  }
}
