package io.github.batonlock.tck.internal.model;

import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;

/** One operation on a store. The lease is in milliseconds. */
public record Request(Op op, String name, String owner, long lease) {
  /** A lease that outlasts any scenario. It is the default. */
  public static final long LONG_LEASE = 300_000;

  /** The method that the request calls. */
  public enum Op {
    ACQUIRE,
    RENEW,
    RELEASE,
    INSPECT
  }

  public static Request acquire(String name, String owner) {
    return acquire(name, owner, LONG_LEASE);
  }

  public static Request acquire(String name, String owner, long lease) {
    return new Request(Op.ACQUIRE, name, owner, lease);
  }

  public static Request renew(String name, String owner) {
    return renew(name, owner, LONG_LEASE);
  }

  public static Request renew(String name, String owner, long lease) {
    return new Request(Op.RENEW, name, owner, lease);
  }

  public static Request release(String name, String owner) {
    return new Request(Op.RELEASE, name, owner, 0);
  }

  public static Request inspect(String name) {
    return new Request(Op.INSPECT, name, "", 0);
  }

  public Answer sendTo(LockStore store) {
    return switch (op) {
      case ACQUIRE -> Answer.of(store.tryAcquire(name, owner, Duration.ofMillis(lease)));
      case RENEW -> Answer.of(store.renew(name, owner, Duration.ofMillis(lease)));
      case RELEASE -> Answer.of(store.release(name, owner));
      case INSPECT -> Answer.of(store.ability(Inspection.class).orElseThrow().holder(name));
    };
  }

  @Override
  public String toString() {
    String both = ReportText.quote(name) + ", " + ReportText.quote(owner);
    return switch (op) {
      case ACQUIRE -> "tryAcquire(" + both + ", " + ReportText.ms(lease) + ")";
      case RENEW -> "renew(" + both + ", " + ReportText.ms(lease) + ")";
      case RELEASE -> "release(" + both + ")";
      case INSPECT -> "holder(" + ReportText.quote(name) + ")";
    };
  }
}
