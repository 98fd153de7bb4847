package io.github.batonlock.inmemory.internal.fake;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.inmemory.internal.fake.Waits.Wait;
import io.github.batonlock.inmemory.internal.store.LockTable;
import io.github.batonlock.inmemory.internal.store.MemoryStore;
import io.github.batonlock.internal.LossFeed;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One node's connection to a fake fleet's locks: an in-memory store that can be cut off. */
public final class FakeStore
    implements LockStore, Sharing, Inspection, Listing, WaitQueue, LossFeed {
  /** Whether this node's requests reach the locks. */
  public enum Health {
    WELL,
    FAILING,
    CRASHED
  }

  private final MemoryStore store;
  private final Waits waits;
  private final Scheduler scheduler;
  private volatile Health health = Health.WELL;
  private volatile Consumer<String> engine = owner -> {};

  public FakeStore(LockTable table, Waits waits, Scheduler scheduler) {
    this.store = new MemoryStore(table, "");
    this.waits = waits;
    this.scheduler = scheduler;
  }

  public Health health() {
    return health;
  }

  /** A crash is for good. */
  public void become(Health next) {
    if (health != Health.CRASHED) {
      health = next;
    }
  }

  /** Ends the owner's lease at once, if it is this node's. */
  public void reportLoss(String owner) {
    engine.accept(owner);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return change(name, () -> store.tryAcquire(name, owner, lease));
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    return change(name, () -> store.tryAcquire(name, owner, lease, limit));
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return change(name, () -> store.renew(name, owner, lease));
  }

  @Override
  public boolean release(String name, String owner) {
    return change(name, () -> store.release(name, owner));
  }

  @Override
  public Optional<Holder> holder(String name) {
    failUnlessWell();
    return store.holder(name);
  }

  @Override
  public LockStatus status(String name) {
    failUnlessWell();
    return store.status(name);
  }

  @Override
  public List<LockStatus> held(String prefix, int limit) {
    failUnlessWell();
    return store.held(prefix, limit);
  }

  @Override
  public Place place(String name, String owner, Duration lease, int limit, Listener listener) {
    return new FakePlace(
        store.place(name, owner, lease, limit, listener), new Wait(this, name, owner, listener));
  }

  @Override
  public boolean passOn(String name, String owner) {
    return change(name, () -> store.passOn(name, owner));
  }

  @Override
  public boolean releaseAfter(String name, String owner, Duration time) {
    return change(name, () -> store.releaseAfter(name, owner, time));
  }

  /** The fleet wakes the places at every change, so polling would only slow a long jump down. */
  @Override
  public boolean needsPolling() {
    return false;
  }

  @Override
  public void onLoss(Consumer<String> engine) {
    this.engine = engine;
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return Stream.of(this, scheduler).filter(type::isInstance).map(type::cast).findFirst();
  }

  @Override
  public void close() {
    store.close();
  }

  private <T> T change(String name, Supplier<T> request) {
    failUnlessWell();
    T answer = request.get();
    waits.followHolder(name);
    return answer;
  }

  private void failUnlessWell() {
    Health now = health;
    if (now == Health.FAILING) {
      throw new StoreUnavailableException(
          "The test has cut this node off with FakeFleet.fail(), until recover().", null);
    }
    if (now == Health.CRASHED) {
      throw new LockStoreException("The test has ended this node with FakeFleet.crash().", null);
    }
  }

  private final class FakePlace implements Place {
    private final Place place;
    private final Wait wait;

    FakePlace(Place place, Wait wait) {
      this.place = place;
      this.wait = wait;
    }

    @Override
    public Attempt ask(long stamp) {
      try {
        failUnlessWell();
        return place.ask(stamp);
      } finally {
        // Only now, so that a test that sees it waiting can count on its place in the queue.
        waits.add(wait);
        waits.followHolder(wait.name());
      }
    }

    @Override
    public Attempt takeOrLeave() {
      return change(wait.name(), place::takeOrLeave);
    }

    @Override
    public boolean isQueued() {
      return place.isQueued();
    }

    @Override
    public boolean isStricterThanHolders() {
      return place.isStricterThanHolders();
    }

    @Override
    public void close() {
      place.close();
      waits.remove(wait);
    }
  }
}
