package io.github.batonlock.tck.internal.model;

import io.github.batonlock.internal.BoundAbility;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;

/**
 * One operation on a store. The lease is in milliseconds.
 *
 * @param limit what an acquire passes to {@code Sharing}, or {@link #PLAIN}
 */
public record Request(Op op, String name, String owner, long lease, int limit) {
  /** A lease that outlasts any scenario. It is the default. */
  public static final long LONG_LEASE = 300_000;

  /** In place of a limit: the request does not go through {@code Sharing}. */
  public static final int PLAIN = 0;

  /** The limit of a reader. */
  public static final int NO_LIMIT = Integer.MAX_VALUE;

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
    return new Request(Op.ACQUIRE, name, owner, lease, PLAIN);
  }

  public static Request renew(String name, String owner) {
    return renew(name, owner, LONG_LEASE);
  }

  public static Request renew(String name, String owner, long lease) {
    return new Request(Op.RENEW, name, owner, lease, PLAIN);
  }

  public static Request release(String name, String owner) {
    return new Request(Op.RELEASE, name, owner, 0, PLAIN);
  }

  public static Request inspect(String name) {
    return new Request(Op.INSPECT, name, "", 0, PLAIN);
  }

  /** This acquire, through {@code Sharing}. */
  public Request withLimit(int other) {
    return new Request(op, name, owner, lease, other);
  }

  /** The most holders that this acquire tolerates, itself included. */
  public int mostHolders() {
    return limit == PLAIN ? 1 : limit;
  }

  public Answer sendTo(LockStore store) {
    return switch (op) {
      case ACQUIRE -> Answer.of(tryAcquire(store, Duration.ofMillis(lease)));
      case RENEW -> Answer.of(store.renew(name, owner, Duration.ofMillis(lease)));
      case RELEASE -> Answer.of(store.release(name, owner));
      case INSPECT -> Answer.of(store.ability(Inspection.class).orElseThrow().holder(name));
    };
  }

  @Override
  public String toString() {
    String shared = limit == PLAIN ? "" : ", " + describe(limit);
    String both = ReportText.quote(name) + ", " + ReportText.quote(owner);
    return switch (op) {
      case ACQUIRE -> "tryAcquire(" + both + ", " + ReportText.ms(lease) + shared + ")";
      case RENEW -> "renew(" + both + ", " + ReportText.ms(lease) + ")";
      case RELEASE -> "release(" + both + ")";
      case INSPECT -> "holder(" + ReportText.quote(name) + ")";
    };
  }

  static String describe(int limit) {
    return limit == NO_LIMIT ? "no limit" : "limit " + limit;
  }

  private Attempt tryAcquire(LockStore store, Duration length) {
    return limit == PLAIN
        ? store.tryAcquire(name, owner, length)
        : BoundAbility.sharing(store).orElseThrow().tryAcquire(name, owner, length, limit);
  }
}
