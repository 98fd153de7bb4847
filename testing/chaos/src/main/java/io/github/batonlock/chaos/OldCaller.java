package io.github.batonlock.chaos;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** Asks as the first release can: for one exclusive lock, with a thread. */
final class OldCaller implements Caller {
  private final Locks locks;

  OldCaller(Locks locks) {
    if (Locks.class.getResource("LockGroup.class") != null) {
      throw new IllegalStateException("An old node has a later release on its class path.");
    }
    this.locks = locks;
  }

  @Override
  public List<Name> names() {
    return Name.withUse(Name.Use.ALONE).stream().filter(name -> name.lowestLimit() == 1).toList();
  }

  @Override
  public Optional<Turn> ask(Name name, Random random) throws InterruptedException {
    DistributedLock lock = locks.lock(name.toString()).withLease(name.lease());
    try {
      Optional<Lease> got =
          random.nextInt(4) == 0
              ? lock.tryAcquire()
              : lock.tryAcquire(Duration.ofMillis(name.someWaitMillis(random)));
      return got.map(
          lease -> new Turn("old-node", List.of(new Part(name, 1, lease)), lease::release));
    } catch (LockStoreException outage) {
      return Optional.empty();
    }
  }
}
