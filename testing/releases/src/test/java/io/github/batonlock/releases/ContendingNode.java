package io.github.batonlock.releases;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.releases.Node.Contender;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** A {@link Node} of any release, with patient waiters and a thread that tries to pass them. */
public final class ContendingNode {
  private static final int WAITERS = 4;

  private ContendingNode() {}

  /** Takes its name, the URL, and the history file. */
  public static void main(String[] args) throws Exception {
    try (Locks locks = Locks.open(args[1])) {
      DistributedLock lock = Node.job(locks);
      List<Contender> contenders =
          new ArrayList<>(Collections.nCopies(WAITERS, () -> Optional.of(lock.acquire())));
      contenders.add(() -> tryToJumpTheQueue(lock));
      Node.run(args[0], args[2], contenders);
    }
  }

  private static Optional<Lease> tryToJumpTheQueue(DistributedLock lock)
      throws InterruptedException {
    Thread.sleep(20);
    return lock.tryAcquire();
  }
}
