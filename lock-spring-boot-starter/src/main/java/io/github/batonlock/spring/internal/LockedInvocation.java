package io.github.batonlock.spring.internal;

import org.jspecify.annotations.Nullable;

/**
 * A call of a {@code @Locked} method that is running on this thread. {@code outer} is the locked
 * call around it, if there is one.
 */
public record LockedInvocation(ReentrantHold hold, @Nullable LockedInvocation outer)
    implements AutoCloseable {
  private static final ThreadLocal<LockedInvocation> INNERMOST = new ThreadLocal<>();

  /** Takes over one use of the hold, until {@link #close}. */
  public static LockedInvocation begin(ReentrantHold hold) {
    LockedInvocation call = new LockedInvocation(hold, innermost());
    INNERMOST.set(call);
    return call;
  }

  public static @Nullable LockedInvocation innermost() {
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
