package io.github.batonlock.sim;

import java.time.Duration;

/** One call of a store, and its answer once the engine has it. Times are the world's. */
public final class Request {
  public enum Kind {
    ACQUIRE,
    RENEW,
    RELEASE,
    INSPECT
  }

  public final Kind kind;
  public final String name;
  public final String owner;
  public final Duration lease;
  public final long sentAt;
  Object answer;
  long answeredAt = World.NEVER;

  Request(Kind kind, String name, String owner, Duration lease, long sentAt) {
    this.kind = kind;
    this.name = name;
    this.owner = owner;
    this.lease = lease;
    this.sentAt = sentAt;
  }
}
