package io.github.batonlock.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The mutex of a state machine. A change can leave work to be done once the mutex is free. */
final class Guard {
  private final ReentrantLock lock = new ReentrantLock();
  private @Nullable List<Runnable> deferred;

  void run(Runnable change) {
    lock.lock();
    try {
      change.run();
    } finally {
      unlock();
    }
  }

  <T extends @Nullable Object> T get(Supplier<T> change) {
    lock.lock();
    try {
      return change.get();
    } finally {
      unlock();
    }
  }

  /** Within a change: has this thread do the work after it, before {@link #run} returns. */
  void afterwards(Runnable work) {
    if (deferred == null) {
      deferred = new ArrayList<>(4);
    }
    deferred.add(work);
  }

  private void unlock() {
    List<Runnable> due = null;
    if (lock.getHoldCount() == 1) {
      due = deferred;
      deferred = null;
    }
    lock.unlock();
    if (due != null) {
      due.forEach(Runnable::run);
    }
  }
}
