package io.github.batonlock.spring;

import org.jspecify.annotations.Nullable;

/** A {@link Locked} method that is running on this thread, and the one that it runs inside. */
record LockedCall(Hold hold, @Nullable LockedCall outer) implements AutoCloseable {
  private static final ThreadLocal<LockedCall> INNERMOST = new ThreadLocal<>();

  /** Takes over one use of the hold, until {@link #close}. */
  static LockedCall begin(Hold hold) {
    LockedCall call = new LockedCall(hold, innermost());
    INNERMOST.set(call);
    return call;
  }

  static @Nullable LockedCall innermost() {
    return INNERMOST.get();
  }

  @Override
  public void close() {
    if (outer == null) {
      INNERMOST.remove();
    } else {
      INNERMOST.set(outer);
    }
    hold.leave();
  }
}
