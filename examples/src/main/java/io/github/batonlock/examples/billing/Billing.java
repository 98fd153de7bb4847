package io.github.batonlock.examples.billing;

import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.List;

/** Runs on every node of a fleet. It knows nothing of the fake: it only takes a {@link Locks}. */
public final class Billing {
  /** Where the money is booked. */
  public interface Ledger {
    /** Books an entry, unless it has seen a higher token for the same lock. */
    void book(String entry, long fencingToken);
  }

  private final Locks locks;
  private final Ledger ledger;

  /** One node's billing. */
  public Billing(Locks locks, Ledger ledger) {
    this.locks = locks;
    this.ledger = ledger;
  }

  /**
   * The scheduled job. Returns false if another node runs it, or began it in the last 5 minutes.
   */
  public boolean chargeAll(List<String> customers) {
    return locks
        .lock("charges")
        .holdAtLeast(Duration.ofMinutes(5))
        .runIfFree(
            lease -> {
              for (String customer : customers) {
                lease.ensureValid();
                ledger.book("charge " + customer, lease.fencingToken());
              }
            });
  }

  /** Waits up to a minute for others who are at work on the same account. */
  public void refund(String customer) throws InterruptedException {
    try (Lease lease = locks.lock("account:" + customer).acquire(Duration.ofMinutes(1))) {
      ledger.book("refund " + customer, lease.fencingToken());
    }
  }
}
