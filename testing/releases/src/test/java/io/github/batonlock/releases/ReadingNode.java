package io.github.batonlock.releases;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Locks;
import io.github.batonlock.releases.Node.Contender;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A {@link Node} of main that only shares the lock. Left alone, its readers would never all be out
 * at once.
 */
public final class ReadingNode {
  private ReadingNode() {}

  /** Takes its name, the URL, and the history file. */
  public static void main(String[] args) throws Exception {
    try (Locks locks = Locks.open(args[1])) {
      DistributedLock lock = Node.job(locks);
      Contender reader = () -> Optional.of(lock.shared().acquire());
      Node.run(
          args[0],
          args[2],
          List.of(
              reader,
              reader,
              () -> Optional.of(lock.sharedBy(3).acquireAsync(Duration.ofMinutes(5)).join()),
              () -> lock.shared().tryAcquire(Duration.ofMillis(3))));
    }
  }
}
