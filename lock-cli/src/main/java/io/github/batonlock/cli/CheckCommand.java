package io.github.batonlock.cli;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import picocli.CommandLine.Command;

/** {@code baton check}: uses a lock as an application would, and reports how that went. */
@Command(
    name = "check",
    header = "Try the store, and report all that Baton would warn about.",
    description = {
      "",
      "Takes a lock of its own under baton-check/, renews it, waits for it, lists, and releases"
          + " it. Use the application's URL, so that its user's rights are tried.",
      ""
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {"0:Locks work, with or without warnings.", "69:The store failed."})
final class CheckCommand extends Subcommand {
  private static final int RENEWALS = 9;

  /** Time for the warnings that come from background threads, on top of their round trips. */
  private static final Duration SETTLE = Duration.ofSeconds(1);

  private static final int SETTLE_ROUND_TRIPS = 20;

  @Override
  public Integer call() throws InterruptedException {
    StoreUrl store = store();
    List<String> warnings = new CopyOnWriteArrayList<>();
    try (Locks locks = store.open(warnings::add)) {
      report("Store", store.toString());
      report("Options", store.options());
      exercise(locks);
    } finally {
      warnings.forEach(warning -> report("Warning", warning));
    }
    report(
        "Result",
        "Locks work, with " + (warnings.isEmpty() ? "no warnings." : "the warnings above."));
    return ExitStatus.OK;
  }

  private static void exercise(Locks locks) {
    DistributedLock lock = locks.lock("baton-check/" + UUID.randomUUID());
    try (Lease lease =
        lock.tryAcquire().orElseThrow(() -> broken("refused a lock that nobody holds"))) {
      Duration roundTrip = roundTrip(lease);
      report(
          "Round trip",
          String.format(
              Locale.ROOT,
              "%.1f ms, the median of %d renewals",
              roundTrip.toNanos() / 1e6,
              RENEWALS));
      // Only a waiter subscribes, and so finds out whether it may.
      Duration wait = SETTLE.plus(roundTrip.multipliedBy(SETTLE_ROUND_TRIPS));
      if (Futures.resultOf(lock.tryAcquireAsync(wait)).map(Lease::release).isPresent()) {
        throw broken("granted one lock twice");
      }
      report("Listing", listing(locks));
    }
    // A release that fails does not throw.
    if (lock.holder().isPresent()) {
      throw broken("did not release the lock");
    }
    report("Lock", "taken, renewed, kept from a second caller, and released");
  }

  private static Duration roundTrip(Lease lease) {
    List<Duration> times = new ArrayList<>();
    for (int i = 0; i < RENEWALS; i++) {
      long start = System.nanoTime();
      lease.confirm();
      times.add(Duration.ofNanos(System.nanoTime() - start));
    }
    Collections.sort(times);
    return times.get(RENEWALS / 2);
  }

  private static String listing(Locks locks) {
    try {
      return locks.held("", 1).isEmpty() ? "permitted, but it missed a held lock" : "permitted";
    } catch (LockStoreException e) {
      return "failed, which does not affect locks. " + e.getMessage();
    }
  }

  private static LockStoreException broken(String what) {
    return new LockStoreException("The store " + what + ".", null);
  }

  private static void report(String subject, String finding) {
    Terminal.print("%-12s%s".formatted(subject + ":", finding));
  }
}
