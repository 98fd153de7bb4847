package io.github.batonlock.benchmarks;

import io.github.batonlock.benchmarks.Race.Turn;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** What the threads of one race do with their locks. Each section checks who else is inside. */
final class Use {
  static final int PERMITS = 4;

  /** The kinds of lock. */
  enum Kind {
    EXCLUSIVE,
    RUN_OR_SKIP,
    MOSTLY_READS,
    SEMAPHORE,
    TRANSFERS
  }

  /** A holder takes up a share of a name's room: all of it, a permit's worth, or a reader's. */
  private static final int ROOM = 1 << 20;

  private final Kind kind;
  private final int names;
  private final long workNanos;
  private final AtomicIntegerArray taken;
  private final LongAdder skipped = new LongAdder();

  Use(Kind kind, int names, Duration work) {
    this.kind = kind;
    this.names = names;
    this.workNanos = work.toNanos();
    this.taken = new AtomicIntegerArray(names);
  }

  Turn turnOf(LockClient client, int thread) {
    int own = thread % names;
    String name = "race-" + own;
    return switch (kind) {
      case EXCLUSIVE -> timed -> client.locking().withLock(name, () -> work(timed, ROOM, own));
      case RUN_OR_SKIP -> timed -> runOrSkip(client, name, own, timed);
      case MOSTLY_READS -> timed -> readOrWrite(client.kinds(), timed);
      case SEMAPHORE ->
          timed ->
              client.kinds().permit().withLock("permits", () -> work(timed, ROOM / PERMITS, 0));
      case TRANSFERS -> timed -> transfer(client.kinds(), timed);
    };
  }

  long skipped() {
    return skipped.sum();
  }

  /** A refusal is timed as a grant is. */
  private void runOrSkip(LockClient client, String name, int own, Runnable timed) {
    if (!client.runIfFree(name, () -> work(timed, ROOM, own))) {
      timed.run();
      skipped.increment();
    }
  }

  /** Only the writers' waits are timed. */
  private void readOrWrite(LockClient.Kinds kinds, Runnable timed) throws InterruptedException {
    if (ThreadLocalRandom.current().nextInt(10) == 0) {
      kinds.write().withLock("document", () -> work(timed, ROOM, 0));
    } else {
      kinds.read().withLock("document", () -> work(() -> {}, 1, 0));
    }
  }

  private void transfer(LockClient.Kinds kinds, Runnable timed) throws InterruptedException {
    int from = ThreadLocalRandom.current().nextInt(names);
    int to = (from + 1 + ThreadLocalRandom.current().nextInt(names - 1)) % names;
    kinds.pair().withBoth("account-" + from, "account-" + to, () -> work(timed, ROOM, from, to));
  }

  private void work(Runnable onEntry, int share, int... held) {
    onEntry.run();
    for (int name : held) {
      if (taken.addAndGet(name, share) > ROOM) {
        throw new IllegalStateException("Too many holders of name " + name + " in " + kind);
      }
    }
    LockSupport.parkNanos(workNanos);
    for (int name : held) {
      taken.addAndGet(name, -share);
    }
  }
}
