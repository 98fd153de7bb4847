package io.github.batonlock.examples.manual;

import io.github.batonlock.spi.Abilities;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.Optional;

/** A store that wraps another, and gives a tenant names of its own. */
record TenantStore(String tenant, LockStore wrapped) implements LockStore {
  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return wrapped.tryAcquire(storedName(name), owner, lease);
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return wrapped.renew(storedName(name), owner, lease);
  }

  @Override
  public boolean release(String name, String owner) {
    return wrapped.release(storedName(name), owner);
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return Abilities.forward(this, wrapped, type, this::storedName);
  }

  @Override
  public void close() {
    wrapped.close();
  }

  private String storedName(String name) {
    return tenant + ":" + name;
  }
}
