package io.github.batonlock.inmemory.internal.store;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.InterruptSafe;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One client of a {@link LockTable}. */
public final class MemoryStore
    implements LockStore, Sharing, Inspection, Listing, WaitQueue, InterruptSafe {
  private final LockTable table;
  private final String prefix;
  private volatile boolean closed;

  public MemoryStore(LockTable table, String prefix) {
    this.table = table;
    this.prefix = prefix;
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return tryAcquire(name, owner, lease, 1);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    return table().acquire(key(name), owner, lease, Limits.holders(limit));
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return table().renew(key(name), owner, lease);
  }

  @Override
  public boolean release(String name, String owner) {
    return table().release(key(name), owner);
  }

  @Override
  public Optional<Holder> holder(String name) {
    return table().holder(key(name));
  }

  @Override
  public LockStatus status(String name) {
    return table().status(prefix, name);
  }

  @Override
  public List<LockStatus> held(String start, int limit) {
    String keyStart = key(start);
    return table()
        .names()
        .filter(key -> key.startsWith(keyStart))
        .map(key -> status(key.substring(prefix.length())))
        .filter(status -> !status.holders().isEmpty())
        .limit(limit)
        .toList();
  }

  @Override
  public Place place(String name, String owner, Duration lease, int limit, Listener listener) {
    return new MemoryPlace(key(name), owner, lease.toNanos(), limit, listener);
  }

  @Override
  public boolean passOn(String name, String owner) {
    return table().passOn(key(name), owner);
  }

  @Override
  public boolean releaseAfter(String name, String owner, Duration time) {
    return table().releaseAfter(key(name), owner, time);
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return type.isInstance(this) ? Optional.of(type.cast(this)) : Optional.empty();
  }

  @Override
  public void close() {
    closed = true;
  }

  private String key(String name) {
    return prefix.isEmpty() ? name : prefix + name;
  }

  private LockTable table() {
    if (closed) {
      throw new LockStoreException("This in-memory lock store is closed. Open another.", null);
    }
    return table;
  }

  private final class MemoryPlace implements Place, Waiter {
    private final String key;
    private final String owner;
    private final long lease;
    private final int limit;
    private final Listener listener;
    private boolean queued;
    private boolean stricterThanHolders;
    private volatile boolean listening = true;

    MemoryPlace(String key, String owner, long lease, int limit, Listener listener) {
      this.key = key;
      this.owner = owner;
      this.lease = lease;
      this.limit = limit;
      this.listener = listener;
    }

    @Override
    public Attempt ask(long stamp) {
      Attempt attempt = table().acquireOrQueue(key, this, stamp);
      queued = !attempt.isGranted();
      return attempt;
    }

    @Override
    public Attempt takeOrLeave() {
      return table().takeOrLeave(key, this);
    }

    @Override
    public boolean isQueued() {
      return queued;
    }

    @Override
    public boolean isStricterThanHolders() {
      return stricterThanHolders;
    }

    @Override
    public void close() {
      listening = false;
    }

    @Override
    public String owner() {
      return owner;
    }

    @Override
    public long lease() {
      return lease;
    }

    @Override
    public int limit() {
      return limit;
    }

    @Override
    public void setStricterThanHolders(boolean stricter) {
      stricterThanHolders = stricter;
    }

    @Override
    public boolean isReachable() {
      return !closed;
    }

    @Override
    public void granted(long stamp, long fencingToken, long lasts) {
      if (listening) {
        listener.granted(stamp, fencingToken, Duration.ofNanos(lasts));
      }
    }

    @Override
    public void wake() {
      if (listening) {
        listener.wake();
      }
    }
  }
}
