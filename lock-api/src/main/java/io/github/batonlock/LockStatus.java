package io.github.batonlock;

import io.github.batonlock.internal.Printable;
import java.util.List;
import java.util.Objects;

/** Who held a lock, and how many were queued for it, at the moment that the store was asked. */
public final class LockStatus {
  private final String name;
  private final List<Holder> holders;
  private final int queued;

  private LockStatus(String name, List<Holder> holders, int queued) {
    this.name = Objects.requireNonNull(name, "name");
    this.holders = List.copyOf(holders);
    this.queued = queued;
  }

  /** For providers. A store that has no queue gives 0 for {@code queued}. */
  public static LockStatus of(String name, List<Holder> holders, int queued) {
    return new LockStatus(name, holders, queued);
  }

  /** The lock's name, without the store's key prefix. */
  public String name() {
    return name;
  }

  /** None if the lock is free, and perhaps several if it is shared. They are in no fixed order. */
  public List<Holder> holders() {
    return holders;
  }

  /**
   * The places in the store's queue. There may be more waiters than that: one {@link Locks} takes
   * at most 16 places for a name, and a waiter that polls, as on SQL, takes none.
   */
  public int queued() {
    return queued;
  }

  @Override
  public String toString() {
    String state = holders.isEmpty() ? "is free" : "is held by " + holders;
    return "Lock '"
        + Printable.of(name)
        + "' "
        + state
        + (queued == 0 ? "" : ", with " + queued + " queued");
  }
}
