package io.github.batonlock.spi;

import java.time.Duration;
import java.util.Objects;

/** The arguments of one {@link LockStore#renew} call, for {@link BatchRenewal}. */
public final class Renewal {
  private final String name;
  private final String owner;
  private final Duration lease;

  private Renewal(String name, String owner, Duration lease) {
    this.name = Objects.requireNonNull(name, "name");
    this.owner = Objects.requireNonNull(owner, "owner");
    this.lease = Objects.requireNonNull(lease, "lease");
  }

  /** Asks that the owner's lock end one lease from now. */
  public static Renewal of(String name, String owner, Duration lease) {
    return new Renewal(name, owner, lease);
  }

  /** The lock's name. */
  public String name() {
    return name;
  }

  /** The owner id that must still hold it. */
  public String owner() {
    return owner;
  }

  /** How long from now the lock is to last. */
  public Duration lease() {
    return lease;
  }

  @Override
  public String toString() {
    return "renew '" + name + "' for " + owner + " by " + lease;
  }
}
