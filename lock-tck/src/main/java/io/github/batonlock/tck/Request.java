package io.github.batonlock.tck;

import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;

/** One operation on a store. The lease is in milliseconds. */
record Request(Op op, String name, String owner, long lease) {
  enum Op {
    ACQUIRE,
    RENEW,
    RELEASE,
    INSPECT
  }

  static Request acquire(String name, String owner, long lease) {
    return new Request(Op.ACQUIRE, name, owner, lease);
  }

  static Request renew(String name, String owner, long lease) {
    return new Request(Op.RENEW, name, owner, lease);
  }

  static Request release(String name, String owner) {
    return new Request(Op.RELEASE, name, owner, 0);
  }

  static Request inspect(String name) {
    return new Request(Op.INSPECT, name, "", 0);
  }

  Answer sendTo(LockStore store) {
    return switch (op) {
      case ACQUIRE -> Answer.of(store.tryAcquire(name, owner, Duration.ofMillis(lease)));
      case RENEW -> Answer.of(store.renew(name, owner, Duration.ofMillis(lease)));
      case RELEASE -> Answer.of(store.release(name, owner));
      case INSPECT -> Answer.of(store.ability(Inspection.class).orElseThrow().holder(name));
    };
  }

  @Override
  public String toString() {
    String both = Text.quote(name) + ", " + Text.quote(owner);
    return switch (op) {
      case ACQUIRE -> "tryAcquire(" + both + ", " + Text.ms(lease) + ")";
      case RENEW -> "renew(" + both + ", " + Text.ms(lease) + ")";
      case RELEASE -> "release(" + both + ")";
      case INSPECT -> "holder(" + Text.quote(name) + ")";
    };
  }
}
