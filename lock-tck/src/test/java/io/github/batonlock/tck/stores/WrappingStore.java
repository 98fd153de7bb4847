package io.github.batonlock.tck.stores;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.function.Supplier;

/** Passes the three operations on to another store, and offers none of its abilities. */
public class WrappingStore implements LockStore {
  protected final LockStore wrapped;

  public WrappingStore(LockStore wrapped) {
    this.wrapped = wrapped;
  }

  protected <T> T pass(Supplier<T> call) {
    return call.get();
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return pass(() -> wrapped.tryAcquire(name, owner, lease));
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return pass(() -> wrapped.renew(name, owner, lease));
  }

  @Override
  public boolean release(String name, String owner) {
    return pass(() -> wrapped.release(name, owner));
  }
}
