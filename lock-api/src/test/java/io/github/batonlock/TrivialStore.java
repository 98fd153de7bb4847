package io.github.batonlock;

import io.github.batonlock.internal.LossFeed;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A store for tests on real threads. Its locks never lapse. */
public class TrivialStore implements LockStore {
  private final Map<String, String> owners = new ConcurrentHashMap<>();
  private final AtomicLong tokens = new AtomicLong();
  private volatile Consumer<String> engine;

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return owners.computeIfAbsent(name, key -> owner).equals(owner)
        ? Attempt.granted(tokens.incrementAndGet())
        : Attempt.busy();
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return owner.equals(owners.get(name));
  }

  @Override
  public boolean release(String name, String owner) {
    return owners.remove(name, owner);
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    LossFeed feed = listener -> engine = listener;
    return Optional.of(feed).filter(type::isInstance).map(type::cast);
  }

  /** Takes the lock from its holder, whose lease is lost when this returns. */
  void revoke(String name) {
    String owner = owners.remove(name);
    if (owner != null) {
      engine.accept(owner);
    }
  }
}
