package io.github.batonlock.internal;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import io.github.batonlock.spi.Sharing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** The abilities of a wrapped store, under the names of its wrapper. */
public record ForwardedAbilities(
    LockStore store, LockStore wrapped, UnaryOperator<String> storedName)
    implements BoundAbility,
        WaitQueue,
        ReleaseFeed,
        BatchRenewal,
        Inspection,
        Listing,
        Sharing,
        Servers {

  /** An ability that is not known here is left out, because it may take names too. */
  public <T> Optional<T> ability(Class<T> type) {
    if (type == Scheduler.class) {
      return wrapped.ability(type);
    }
    Optional<?> inner =
        type == Sharing.class ? BoundAbility.sharing(wrapped) : BoundAbility.own(wrapped, type);
    boolean offered = type.isInstance(this) && inner.isPresent();
    return offered ? Optional.of(type.cast(this)) : Optional.empty();
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    Sharing sharing = BoundAbility.sharing(wrapped).orElseThrow();
    return sharing.tryAcquire(storedName.apply(name), owner, lease, limit);
  }

  @Override
  public Place place(String name, String owner, Duration lease, int limit, Listener listener) {
    return inner(WaitQueue.class).place(storedName.apply(name), owner, lease, limit, listener);
  }

  @Override
  public boolean passOn(String name, String owner) {
    return inner(WaitQueue.class).passOn(storedName.apply(name), owner);
  }

  @Override
  public boolean releaseAfter(String name, String owner, Duration time) {
    return inner(WaitQueue.class).releaseAfter(storedName.apply(name), owner, time);
  }

  @Override
  public void watch(String name, Runnable wake) {
    inner(ReleaseFeed.class).watch(storedName.apply(name), wake);
  }

  @Override
  public List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
    return inner(BatchRenewal.class).renewAll(renewals.stream().map(this::stored).toList());
  }

  @Override
  public Optional<Holder> holder(String name) {
    return inner(Inspection.class).holder(storedName.apply(name));
  }

  @Override
  public LockStatus status(String name) {
    return named(name, inner(Listing.class).status(storedName.apply(name)));
  }

  @Override
  public List<LockStatus> held(String prefix, int limit) {
    String start = storedName.apply(prefix);
    checkStoredAs(prefix + "x", start + "x"); // Or the search would find nothing, and not fail.
    List<LockStatus> held = new ArrayList<>();
    for (LockStatus found : inner(Listing.class).held(start, limit)) {
      String name = prefix + found.name().substring(start.length());
      checkStoredAs(name, found.name());
      held.add(named(name, found));
    }
    return held;
  }

  @Override
  public Object serverOf(String name) {
    return inner(Servers.class).serverOf(storedName.apply(name));
  }

  @Override
  public Duration timeout() {
    return inner(Servers.class).timeout();
  }

  @Override
  public int asksAtOnce() {
    return inner(Servers.class).asksAtOnce();
  }

  /** A stored name can only be turned back into the caller's if the wrapper adds just a prefix. */
  private void checkStoredAs(String name, String expected) {
    if (!storedName.apply(name).equals(expected)) {
      throw new UnsupportedOperationException(
          store.getClass().getName()
              + " cannot list locks, because it does more to a name than add a prefix. Ask for each"
              + " name's status().");
    }
  }

  private static LockStatus named(String name, LockStatus status) {
    return LockStatus.of(name, status.holders(), status.queued());
  }

  private Renewal stored(Renewal renewal) {
    return Renewal.of(storedName.apply(renewal.name()), renewal.owner(), renewal.lease());
  }

  private <T> T inner(Class<T> type) {
    return wrapped.ability(type).orElseThrow();
  }
}
