package io.github.batonlock.tck.stores;

import io.github.batonlock.spi.Attempt;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** A correct store at a distance: each request, and each reply, takes a while to arrive. */
public class DelayedStore extends TableStore {
  private final LongSupplier nanosOneWay;

  public DelayedStore(Table table, LongSupplier nanosOneWay) {
    super(table);
    this.nanosOneWay = nanosOneWay;
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return delayed(nanosOneWay, () -> super.tryAcquire(name, owner, lease));
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return delayed(nanosOneWay, () -> super.renew(name, owner, lease));
  }

  @Override
  public boolean release(String name, String owner) {
    return delayed(nanosOneWay, () -> super.release(name, owner));
  }

  public static <T> T delayed(LongSupplier nanosOneWay, Supplier<T> call) {
    LockSupport.parkNanos(nanosOneWay.getAsLong());
    T answer = call.get();
    LockSupport.parkNanos(nanosOneWay.getAsLong());
    return answer;
  }
}
