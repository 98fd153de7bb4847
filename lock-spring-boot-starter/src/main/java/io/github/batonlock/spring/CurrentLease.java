package io.github.batonlock.spring;

import io.github.batonlock.Lease;
import io.github.batonlock.spring.internal.LockedInvocation;
import java.util.Objects;

/** Gives a {@link Locked} method, and the code that it calls, its {@link Lease}. */
public final class CurrentLease {
  private CurrentLease() {}

  /**
   * The lease, valid or lost, of the innermost {@link Locked} method running on this thread. Use it
   * for its fencing token and to check for a loss; the advice releases it.
   *
   * <p>In a method that returns a future, a {@code Mono} or a {@code Flux}, call this in the
   * method's body, and not in a callback. A {@code suspend} function can call it anywhere.
   *
   * @throws IllegalStateException if no such method is running, as after a call that bypassed the
   *     bean's proxy, or if the method has {@link Locked#eachKey}, and so a lease for each name
   */
  public static Lease get() {
    return innermost()
        .soleLease()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "A method with eachKey has a lease for each name. Say which one, as in"
                        + " CurrentLease.of(\""
                        + innermost().leases().get(0).name()
                        + "\")."));
  }

  /**
   * Like {@link #get}, for the lease on one lock of the innermost method or of one around it.
   *
   * @param name the lock's whole name, such as {@code account:42}
   * @throws IllegalArgumentException if none of those methods has that lock
   * @throws IllegalStateException if no {@link Locked} method is running
   */
  public static Lease of(String name) {
    Objects.requireNonNull(name, "name");
    LockedInvocation innermost = innermost();
    return innermost.runningLeases().stream()
        .filter(lease -> lease.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No running @Locked method has a lock named '"
                        + name
                        + "'. Give the whole name, such as '"
                        + innermost.leases().get(0).name()
                        + "'."));
  }

  private static LockedInvocation innermost() {
    LockedInvocation call = LockedInvocation.innermost();
    if (call == null) {
      throw new IllegalStateException(
          "No @Locked method is running on this thread. A method takes its lock only when it is"
              + " called on the Spring bean, and not from the same object. For a callback or an operator, get the lease"
              + " in the method's body.");
    }
    return call;
  }
}
