package io.github.batonlock.benchmarks;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** One instance of a lock library that can wait with a timeout, and with a future. */
interface WaitingClient extends AutoCloseable {
  Duration FOR_EVER = Duration.ofHours(1);

  /** A lock that is held, or will be. */
  interface Hold {
    /** Returns whether it lasted. */
    boolean release();

    void releaseInBackground();
  }

  /** The library's own future, so that a cancellation reaches it, and the hold that it brings. */
  record Pending(CompletableFuture<?> future, Hold hold) {}

  Optional<Hold> tryAcquire(String name, Duration wait) throws InterruptedException;

  Pending acquireAsync(String name);

  @Override
  void close();

  record Baton(Locks locks) implements WaitingClient {
    @Override
    public Optional<Hold> tryAcquire(String name, Duration wait) throws InterruptedException {
      return locks
          .lock(name)
          .tryAcquire(wait)
          .map(lease -> new LeaseHold(CompletableFuture.completedFuture(lease)));
    }

    @Override
    public Pending acquireAsync(String name) {
      CompletableFuture<Lease> lease = locks.lock(name).acquireAsync(FOR_EVER);
      return new Pending(lease, new LeaseHold(lease));
    }

    @Override
    public void close() {
      locks.close();
    }

    private record LeaseHold(CompletableFuture<Lease> lease) implements Hold {
      @Override
      public boolean release() {
        return lease.join().release();
      }

      @Override
      public void releaseInBackground() {
        var unused = lease.join().releaseAsync();
      }
    }
  }

  record Redisson(RedissonClient client, Function<String, RLock> locks) implements WaitingClient {
    /** Redisson's locks are reentrant, so each future needs a thread id that no other has. */
    private static final AtomicLong THREAD_IDS = new AtomicLong(1L << 32);

    @Override
    @SuppressWarnings("deprecation") // Thread.threadId() needs JDK 19.
    public Optional<Hold> tryAcquire(String name, Duration wait) throws InterruptedException {
      RLock lock = locks.apply(name);
      return lock.tryLock(wait.toNanos(), NANOSECONDS)
          ? Optional.of(new LockHold(lock, Thread.currentThread().getId()))
          : Optional.empty();
    }

    @Override
    public Pending acquireAsync(String name) {
      RLock lock = locks.apply(name);
      long thread = THREAD_IDS.incrementAndGet();
      return new Pending(lock.lockAsync(thread).toCompletableFuture(), new LockHold(lock, thread));
    }

    @Override
    public void close() {
      client.shutdown(0, 5, TimeUnit.SECONDS);
    }

    private record LockHold(RLock lock, long thread) implements Hold {
      @Override
      public boolean release() {
        return lock.unlockAsync(thread)
            .handle((nothing, failure) -> failure == null)
            .toCompletableFuture()
            .join();
      }

      @Override
      public void releaseInBackground() {
        var unused = lock.unlockAsync(thread);
      }
    }
  }
}
