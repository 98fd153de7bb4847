package io.github.batonlock.cli;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockStoreException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One run of a program under a lock, from the wait to the release. */
final class LockedRun {
  private final DistributedLock lock;
  private final Program program;
  private final SignalRelay signals = SignalRelay.install();

  LockedRun(DistributedLock lock, Program program) {
    this.lock = lock;
    this.program = program;
  }

  /** Returns the exit status. */
  int run(Duration wait) throws InterruptedException {
    CompletableFuture<Optional<Lease>> answer = lock.tryAcquireAsync(wait);
    Futures.awaitEither(answer, signals.first());
    if (answer.cancel(false)) {
      return ExitStatus.ofSignal(signals.first().join());
    }
    Optional<Lease> granted = Futures.resultOf(answer);
    if (granted.isEmpty()) {
      Terminal.say(lock + " is busy." + holder());
      return ExitStatus.BUSY;
    }
    try (Lease lease = granted.get()) {
      return runUnder(lease);
    }
  }

  private int runUnder(Lease lease) throws InterruptedException {
    CompletableFuture<LeaseLostException> loss = new CompletableFuture<>();
    lease.onLost(loss::complete);
    lease.ensureValid();
    Optional<ProcessTree> started =
        signals.startUnlessSignalled(() -> program.start(lease.fencingToken()));
    if (started.isEmpty()) {
      return ExitStatus.ofSignal(signals.first().join());
    }
    ProcessTree tree = started.get();
    Futures.awaitEither(tree.root().onExit(), loss);
    // A shell that dies of a signal leaves its children at work, and the lock is about to go. If
    // that signal did not reach baton, or not yet, only the exit status shows it.
    if (!lease.isValid() || signals.first().isDone() || tree.root().waitFor() != 0) {
      tree.end();
    }
    lease.ensureValid();
    return tree.root().waitFor();
  }

  /**
   * A sentence that names the holder, or nothing. The lock was busy, even if this request fails.
   */
  private String holder() {
    try {
      return lock.status().holders().stream()
          .findFirst()
          .map(holder -> " It is held by " + holder + ".")
          .orElse("");
    } catch (LockStoreException e) {
      return "";
    }
  }
}
